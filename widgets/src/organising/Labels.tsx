import { X } from "lucide-preact";
import { useId } from "preact/hooks";
import { toastProblem } from "../app/Toasts";
import { Dialog } from "../shared/Dialog";
import { counted } from "../shared/format";
import { useDraft } from "../shared/hooks";
import { cards, isMember } from "../state/board";
import { call } from "../state/connection";
import { allLabels } from "../state/filters";
import type { Card } from "../state/types";
import "./organising.css";

const HUES = [265, 200, 160, 85, 40, 10, 325];
/** A label has the same colour wherever it shows. */
const hueOf = (label: string) =>
  HUES[[...label].reduce((sum, each) => (sum * 31 + (each.codePointAt(0) ?? 0)) % 9973, 0) % HUES.length];

export function Label({ text, onRemove }: { text: string; onRemove?: () => void }) {
  return (
    <span class="label" style={{ "--hue": hueOf(text) }}>
      <span>{text}</span>
      {onRemove && (
        <button type="button" class="icon" aria-label={`Remove the label ${text}`} onClick={onRemove}>
          <X size={11} />
        </button>
      )}
    </span>
  );
}

interface InputProps {
  name: string;
  labels: string[];
  onAdd: (labels: string[]) => Promise<unknown>;
  onRemove: (label: string) => void;
  first?: boolean;
}

export function LabelInput({ name, labels, onAdd, onRemove, first }: InputProps) {
  const { draft, change, discard } = useDraft(`label-${name}`, { text: "" });
  const list = useId();
  const add = async () => {
    const typed = draft.text.split(",").flatMap((each) => each.trim() || []);
    if (!typed.length) return;
    discard();
    await onAdd(typed).catch((error) => {
      change(draft);
      toastProblem(error);
    });
  };
  return (
    <div class="labels">
      {labels.map((label) => (
        <Label key={label} text={label} onRemove={isMember.value ? () => onRemove(label) : undefined} />
      ))}
      {isMember.value && (
        <input
          type="text"
          aria-label="Add a label"
          placeholder="Add a label"
          enterKeyHint="done"
          list={list}
          data-first={first || undefined}
          value={draft.text}
          onInput={(event) => change({ text: event.currentTarget.value })}
          onBlur={add}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || event.isComposing) return;
            event.preventDefault();
            add();
          }}
        />
      )}
      <datalist id={list}>
        {allLabels.value.map((label) => !labels.includes(label) && <option key={label} value={label} />)}
      </datalist>
    </div>
  );
}

export function LabelEditor({ tickets, first }: { tickets: Card[]; first?: boolean }) {
  const ids = tickets.map(({ id }) => id);
  return (
    <LabelInput
      name={ids.length === 1 ? String(ids[0]) : "many"}
      labels={[...new Set(tickets.flatMap(({ labels }) => labels))]}
      onAdd={(add) => call("label_tickets", { ids, add })}
      onRemove={(label) => call("label_tickets", { ids, remove: [label] }).catch(toastProblem)}
      first={first}
    />
  );
}

export function LabelsDialog({ ids }: { ids: number[] }) {
  const name = ids.length === 1 ? `#${ids[0]}` : counted(ids.length, "ticket");
  return (
    <Dialog title={`Labels of ${name}`} label="Labels">
      <LabelEditor tickets={ids.flatMap((id) => cards.value.get(id) ?? [])} first />
    </Dialog>
  );
}
