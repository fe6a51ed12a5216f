import { useState } from "preact/hooks";
import { Field, Problem } from "../shared/Field";
import { counted, numbers } from "../shared/format";
import { useAction } from "../shared/hooks";
import { projects } from "../state/board";
import { call } from "../state/connection";
import { open } from "../state/route";
import { asBase64 } from "./files";
import "./intake.css";

const SHOWN = 200;

interface Preview {
  tickets: { id: number; title: string; kind: string; criteria: string[]; after: number[] }[];
  notes: string[];
}
type Request = [command: string, args: object];

/** Numbers, with or without `#`, or else one label. */
function issuesNamed(typed: string): object {
  const isNumbers = /^(#?\d+[\s,]*)+$/.test(typed.trim());
  return isNumbers ? { numbers: typed.match(/\d+/g)?.map(Number) } : { label: typed.trim() };
}

export function ImportForm({ project }: { project: string }) {
  const [typed, setTyped] = useState("");
  const [shown, setShown] = useState<{ request: Request; preview: Preview } | null>(null);
  const { busy, error, run, submit } = useAction();
  const preview = async (request: Request) => {
    setShown(null);
    setShown({
      request,
      preview: await call<Preview>(request[0], { ...request[1], project, dry_run: true }),
    });
  };
  const add = async ([command, args]: Request) => {
    await call(command, { ...args, project });
    open(null);
  };
  const tickets = shown?.preview.tickets ?? [];
  return (
    <div class="stack">
      <label class="field">
        <span>A CSV or JSON file</span>
        <input
          type="file"
          accept=".csv,.tsv,.json,.txt"
          onClick={({ currentTarget }) => {
            currentTarget.value = ""; // So that choosing the same file, now mended, counts as a change.
          }}
          onChange={({ currentTarget: { files } }) => {
            const file = files?.[0];
            if (file) run(async () => preview(["import_file", { content: await asBase64(file) }]));
          }}
        />
        <span class="hint">
          Jira's and Linear's exports work as they are. Your own needs a column called Title.
        </span>
      </label>
      {projects.value.find(({ name }) => name === project)?.github && (
        <form class="row issues" onSubmit={submit(() => preview(["import_issues", issuesNamed(typed)]))}>
          <Field
            label="Or GitHub issues"
            placeholder="Numbers, such as 12, 15, or a label"
            value={typed}
            onChange={setTyped}
          />
          <button type="submit" disabled={busy || !typed.trim()}>
            Preview
          </button>
        </form>
      )}
      <Problem text={error} />
      {shown?.preview.notes.map((note) => (
        <p key={note} class="notice">
          {note}
        </p>
      ))}
      {tickets.length > 0 && (
        <table class="preview" aria-label="Preview">
          <tbody>
            {tickets.slice(0, SHOWN).map(({ id, title, criteria, after }) => (
              <tr key={id}>
                <td>#{id}</td>
                <td>
                  {title}
                  <p class="hint">{criteria.join(" · ") || "No criteria, so it gets a spec first"}</p>
                </td>
                <td>{after.length > 0 && `after ${numbers(after)}`}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {tickets.length > SHOWN && <p class="hint">And {(tickets.length - SHOWN).toLocaleString()} more.</p>}
      {shown && tickets.length > 0 && (
        <footer>
          <button type="button" class="primary" disabled={busy} onClick={() => run(() => add(shown.request))}>
            Add {counted(tickets.length, "ticket")} to Backlog
          </button>
        </footer>
      )}
    </div>
  );
}
