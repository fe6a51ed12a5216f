import { Checkbox } from "../shared/Checkbox";
import { Field, Problem } from "../shared/Field";
import { counted, lines } from "../shared/format";
import { useAction, useDraft } from "../shared/hooks";
import { Markdown, WithCode } from "../shared/Markdown";
import { Select } from "../shared/Select";
import { call } from "../state/connection";
import type { Proposed, Version } from "../state/planning-types";
import type { Kind, Ticket } from "../state/types";

type Entry = Omit<Proposed, "criteria"> & { criteria: string; isWanted: boolean };

export function Proposals({
  ticket: { id, run_id },
  version,
  number,
}: {
  ticket: Ticket;
  version: Version;
  number: number;
}) {
  const given = version.tickets.map(
    (each): Entry => ({ ...each, criteria: each.criteria.join("\n"), isWanted: true }),
  );
  const { draft, change, discard } = useDraft(`proposals-${run_id}-${number}`, { entries: given });
  const { entries } = draft;
  const { busy, error, run } = useAction();
  const only = entries.flatMap(({ isWanted }, index) => (isWanted ? [index + 1] : []));
  const accept = (start: boolean) =>
    run(async () => {
      const tickets = entries.map(({ isWanted: _, criteria, ...rest }) => ({
        ...rest,
        criteria: lines(criteria),
      }));
      await call("approve_ticket", { id, version: number, tickets, only, start });
      discard();
    });
  return (
    <>
      <Markdown text={version.text} />
      {entries.map((entry, index) => (
        <Proposal
          key={index}
          entry={entry}
          place={index + 1}
          among={entries.length}
          onChange={(values) => change({ entries: entries.with(index, { ...entry, ...values }) })}
        />
      ))}
      <Problem text={error} />
      <div class="row">
        {only.length > 0 && (
          <button type="button" class="primary" disabled={busy} onClick={() => accept(true)}>
            Add and start {counted(only.length, "ticket")}
          </button>
        )}
        <button type="button" disabled={busy} onClick={() => accept(false)}>
          {only.length ? "Add to Backlog" : "Add none"}
        </button>
      </div>
    </>
  );
}

interface Props {
  entry: Entry;
  place: number;
  among: number;
  onChange: (values: Partial<Entry>) => void;
}

function Proposal({ entry, place, among, onChange }: Props) {
  const { title, description, criteria, kind, after, files, isWanted } = entry;
  const others = Array.from({ length: among }, (_, index) => index + 1).filter((other) => other !== place);
  return (
    <fieldset class={`proposal ${isWanted ? "" : "unwanted"}`} aria-label={`Proposed ticket ${place}`}>
      <Checkbox checked={isWanted} onChange={(checked) => onChange({ isWanted: checked })}>
        <b>
          {place}. {title}
        </b>
        {after.length > 0 && <span class="badge">after {after.join(", ")}</span>}
      </Checkbox>
      {description && <Markdown text={description} />}
      <ul>
        {lines(criteria).map((criterion) => (
          <li key={criterion}>
            <WithCode text={criterion} />
          </li>
        ))}
      </ul>
      {files.length > 0 && <p class="hint mono">{files.join(", ")}</p>}
      <details>
        <summary>Edit</summary>
        <div class="stack tight">
          <Field label="Title" value={title} onChange={(title) => onChange({ title })} />
          <Field
            label="Description"
            value={description}
            onChange={(description) => onChange({ description })}
            rows={3}
          />
          <Field
            label="Acceptance criteria"
            value={criteria}
            onChange={(criteria) => onChange({ criteria })}
            rows={3}
          />
          <div class="row wrapping">
            <Select
              label="Kind"
              value={kind}
              options={["change", "refactor", "chore"]}
              onChange={(kind: Kind) => onChange({ kind })}
            />
            {others.map((other) => (
              <Checkbox
                key={other}
                checked={after.includes(other)}
                onChange={(checked) =>
                  onChange({
                    after: checked ? [...after, other] : after.filter((each) => each !== other),
                  })
                }
              >
                after {other}
              </Checkbox>
            ))}
          </div>
        </div>
      </details>
    </fieldset>
  );
}
