import { useLayoutEffect, useRef } from "preact/hooks";
import { Problem } from "../shared/Field";
import { useAction, useDraft } from "../shared/hooks";
import { call } from "../state/connection";
import { useTyping } from "../state/selection";
import type { Ticket } from "../state/types";
import { TicketFields, type TicketText, toArguments } from "./TicketFields";

/** Only what the user changed is sent, so an edit made elsewhere to another field survives. */
export function EditTicket({ ticket, onDone }: { ticket: Ticket; onDone: () => void }) {
  const { id, title, description, kind } = ticket;
  const current: TicketText = { title, description, kind, criteria: ticket.criteria.join("\n") };
  const { draft, change, discard } = useDraft(`ticket-${id}`, {
    edits: {} as Partial<TicketText>,
    from: {} as Partial<TicketText>,
  });
  const fields = Object.keys(draft.edits) as (keyof TicketText)[];
  const overtaken = fields.filter((field) => draft.from[field] !== current[field]);
  const { busy, error, submit } = useAction();
  const edit = (values: Partial<TicketText>) => {
    const from = Object.fromEntries(
      Object.keys(values).map((field) => [field, current[field as keyof TicketText]]),
    );
    change({ edits: { ...draft.edits, ...values }, from: { ...from, ...draft.from } });
  };
  const close = () => {
    discard();
    onDone();
  };
  const save = async () => {
    const all = toArguments({ ...current, ...draft.edits });
    const changed = Object.fromEntries(fields.map((field) => [field, all[field]]));
    await call("edit_ticket", { ...changed, id, revision: ticket.revision });
    close();
  };
  const form = useRef<HTMLFormElement>(null);
  useLayoutEffect(() => {
    form.current?.querySelector("input")?.focus();
  }, []);
  useTyping(true);
  return (
    <form ref={form} class="stack" onSubmit={submit(save)}>
      <TicketFields text={{ ...current, ...draft.edits }} onChange={edit} />
      {overtaken.map((field) => (
        <Problem
          key={field}
          text={`Meanwhile, the ${field} became this, which saving replaces: ${current[field]}`}
        />
      ))}
      <Problem text={error} />
      <footer>
        <button type="button" class="quiet" onClick={close}>
          Discard changes
        </button>
        <button type="submit" class="primary" disabled={busy}>
          {overtaken.length ? "Replace that edit" : "Save"}
        </button>
      </footer>
    </form>
  );
}
