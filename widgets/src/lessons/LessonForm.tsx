import { Field, Problem } from "../shared/Field";
import { useAction, useDraft } from "../shared/hooks";

interface Props {
  name: string;
  initial: { text: string; topics: string };
  onSave: (values: { text: string; topics: string }) => Promise<unknown>;
  onClose: () => void;
}

export function LessonForm({ name, initial, onSave, onClose }: Props) {
  const { draft, change, discard } = useDraft(name, initial);
  const { busy, error, submit } = useAction();
  const close = () => {
    discard();
    onClose();
  };
  return (
    <form class="lesson stack" onSubmit={submit(() => onSave(draft).then(close))}>
      <Field label="Lesson" value={draft.text} onChange={(text) => change({ text })} rows={2} />
      <Field
        label="Topics"
        hint="Words and paths that call for it. With none, it bears on every change."
        value={draft.topics}
        onChange={(topics) => change({ topics })}
      />
      <Problem text={error} />
      <footer>
        <button type="button" class="quiet" onClick={close}>
          Cancel
        </button>
        <button type="submit" class="primary" disabled={busy}>
          Save lesson
        </button>
      </footer>
    </form>
  );
}
