import { useState } from "preact/hooks";
import { Dialog } from "../shared/Dialog";
import { Problem } from "../shared/Field";
import { useAction, useDraft } from "../shared/hooks";
import { call, currentProject, projects } from "../state/board";
import { go, open } from "../state/route";
import { COLUMNS } from "../state/types";
import { TicketFields, type TicketText, toArguments } from "./TicketFields";

const BLANK: TicketText & { base: string } = {
  title: "",
  description: "",
  criteria: "",
  kind: "change",
  base: "",
};

export function NewTicket({ column }: { column: "backlog" | "todo" }) {
  const { draft, change, discard } = useDraft("new-ticket", BLANK);
  const [project, setProject] = useState((currentProject.value ?? projects.value[0])?.name);
  const { busy, error, submit } = useAction();
  const add = async () => {
    await call("add_ticket", { ...toArguments(draft), project, column, base: draft.base.trim() });
    discard();
    open(null);
    go(currentProject.value ? { view: "board", project } : { view: "board" });
  };
  return (
    <Dialog title="New ticket" label="New ticket">
      <form class="stack" onSubmit={submit(add)}>
        <TicketFields text={draft} onChange={change} />
        <Problem text={error} />
        <footer>
          {projects.value.length > 1 && (
            <label class="row">
              Project
              <select value={project} onChange={(event) => setProject(event.currentTarget.value)}>
                {projects.value.map(({ name }) => (
                  <option key={name}>{name}</option>
                ))}
              </select>
            </label>
          )}
          <label class="apart row">
            Base
            <input
              type="text"
              size={12}
              placeholder={projects.value.find(({ name }) => name === project)?.branch}
              value={draft.base}
              onInput={(event) => change({ base: event.currentTarget.value })}
            />
          </label>
          <button type="submit" class="primary" disabled={busy}>
            Add to {COLUMNS[column]}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
