import { Checkbox } from "../shared/Checkbox";
import { Dialog } from "../shared/Dialog";
import { Field, Problem } from "../shared/Field";
import { useAction, useDraft } from "../shared/hooks";
import { Select } from "../shared/Select";
import { useFetched } from "../shared/useFetched";
import { cards } from "../state/board";
import { call } from "../state/connection";
import { open } from "../state/route";

interface Proposal {
  title: string;
  description: string;
  draft: boolean;
  branches: string[];
}

export function OpenPullDialog({ id }: { id: number }) {
  const { value, error } = useFetched<Proposal>("pull_proposal", { id });
  return (
    <Dialog title={`Open a pull request for #${id}`} label="Open a pull request">
      {value ? (
        <PullForm id={id} proposal={value} />
      ) : error ? (
        <Problem text={error} />
      ) : (
        <p class="hint">Loading…</p>
      )}
    </Dialog>
  );
}

function PullForm({ id, proposal: { branches, ...proposed } }: { id: number; proposal: Proposal }) {
  const base = cards.value.get(id)?.review?.base ?? "";
  const { draft, change, discard } = useDraft(`pull-${id}`, { ...proposed, base });
  const { busy, error, run, submit } = useAction();
  const act = async (command: string, args: object) => {
    await call(command, { id, ...args });
    discard();
    open(null);
  };
  return (
    <form class="stack" onSubmit={submit(() => act("open_pull", draft))}>
      <Field label="Title" value={draft.title} onChange={(title) => change({ title })} />
      <Field
        label="Description"
        hint="Felix adds the evidence and the list of files below it."
        value={draft.description}
        onChange={(description) => change({ description })}
        rows={7}
      />
      <div class="row">
        <label class="row">
          Into
          <Select
            label="Base branch"
            value={draft.base}
            options={branches}
            onChange={(base) => change({ base })}
          />
        </label>
        <Checkbox checked={draft.draft} onChange={(checked) => change({ draft: checked })}>
          As a draft
        </Checkbox>
      </div>
      {draft.base !== base && (
        <p class="hint">Felix first merges {draft.base} in, and proves the change again.</p>
      )}
      <Problem text={error} />
      <footer>
        {error && draft.base !== base && (
          <button type="button" onClick={() => run(() => act("restart_ticket", { base: draft.base }))}>
            Start over from {draft.base}
          </button>
        )}
        <button type="submit" class="primary" disabled={busy}>
          Open pull request
        </button>
      </footer>
    </form>
  );
}
