import { Problem } from "../shared/Field";
import { useAction, useDraft } from "../shared/hooks";
import { call } from "../state/board";
import type { Ticket } from "../state/types";
import { TicketFields, toArguments } from "./TicketFields";

export function EditTicket({ ticket, onDone }: { ticket: Ticket; onDone: () => void }) {
  const { id, title, description, kind, revision } = ticket;
  const criteria = ticket.criteria.join("\n");
  const { draft, change, discard } = useDraft(`ticket-${id}`, {
    title,
    description,
    criteria,
    kind,
    revision,
  });
  const { busy, error, submit } = useAction();
  const close = () => {
    discard();
    onDone();
  };
  const save = async () => {
    // Untouched criteria are left out: one written elsewhere may span lines.
    const edit = { ...toArguments(draft), ...(draft.criteria === criteria && { criteria: null }) };
    // Having been told of the other edit, the user may save over it.
    change({ revision });
    await call("edit_ticket", { ...edit, id, revision: draft.revision });
    close();
  };
  return (
    <form class="stack" onSubmit={submit(save)}>
      <TicketFields text={draft} onChange={change} />
      <Problem text={error} />
      <footer>
        <button type="button" class="quiet" onClick={close}>
          Discard changes
        </button>
        <button type="submit" class="primary" disabled={busy}>
          Save
        </button>
      </footer>
    </form>
  );
}
