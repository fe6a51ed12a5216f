import { Field } from "../shared/Field";
import { lines } from "../shared/format";
import type { Kind } from "../state/types";
import "./ticket.css";

export interface TicketText {
  title: string;
  description: string;
  criteria: string;
  kind: Kind;
}

const KINDS: Record<Kind, [string, string]> = {
  change: ["Change", "New tests fail, then pass"],
  refactor: ["Refactor", "Tests keep passing"],
  chore: ["Chore", "Needs no new tests"],
};

const LIST_MARK = /^(?:[-*•]|\d+[.)])\s+(?:\[[ x]\]\s+)?/i;

/** A list pasted from elsewhere loses its bullets, numbers and boxes, and its wrapped lines are joined. */
export function toArguments({ title, description, criteria, kind }: TicketText) {
  const unwrapped = LIST_MARK.test(criteria.trim())
    ? criteria.replace(/\n[ \t]+(?![ \t]|[-*•]\s|\d+[.)]\s)/g, " ")
    : criteria;
  return { title, description, kind, criteria: lines(unwrapped).map((line) => line.replace(LIST_MARK, "")) };
}

export function TicketFields({
  text,
  onChange,
}: {
  text: TicketText;
  onChange: (values: Partial<TicketText>) => void;
}) {
  return (
    <>
      <Field label="Title" value={text.title} onChange={(title) => onChange({ title })} first />
      <Field
        label="Description"
        placeholder="What is wrong or wanted, and why. Markdown works."
        value={text.description}
        onChange={(description) => onChange({ description })}
        rows={4}
      />
      <Field
        label="Acceptance criteria"
        placeholder="One a line. The agent writes a test for each. With none, a spec drafts them."
        value={text.criteria}
        onChange={(criteria) => onChange({ criteria })}
        rows={3}
      />
      <fieldset class="field">
        <legend>Kind</legend>
        <div class="kinds">
          {Object.entries(KINDS).map(([kind, [name, meaning]]) => (
            <label key={kind}>
              <input
                type="radio"
                name="kind"
                checked={text.kind === kind}
                onChange={() => onChange({ kind: kind as Kind })}
              />
              <span>
                <b>{name}</b>
                {meaning}
              </span>
            </label>
          ))}
        </div>
      </fieldset>
    </>
  );
}
