import { Activity, FileDiff, FileDown, Link, Pencil } from "lucide-preact";
import { useState } from "preact/hooks";
import { saveReport } from "../app/ReportDialog";
import { Dialog } from "../shared/Dialog";
import { Problem } from "../shared/Field";
import { hasDraft, useAction } from "../shared/hooks";
import { isMember } from "../state/board";
import { open, watchSession } from "../state/route";
import { Details } from "./Details";
import { EditTicket } from "./EditTicket";
import { copyLink } from "./link";
import { Record } from "./Record";
import { useTicketOrError } from "./useTicket";

export function TicketDrawer({ id, editing }: { id: number; editing?: boolean }) {
  const { ticket, error: notLoaded } = useTicketOrError(id);
  const [isEditing, setEditing] = useState(editing || hasDraft(`ticket-${id}`));
  const { busy, error, run } = useAction();
  const isRecord = ["ops", "race", "ci"].includes(ticket?.shelf ?? "");
  const actions = ticket && !isEditing && (
    <>
      {ticket.branch && ticket.purpose === "build" && !isRecord && (
        <button type="button" class="quiet" onClick={() => open({ name: "review", id })}>
          <FileDiff size={14} /> Changes
        </button>
      )}
      {(ticket.run_id || ticket.activity) && (
        <button type="button" class="quiet" onClick={() => watchSession(id)}>
          <Activity size={14} /> Session
        </button>
      )}
      <button
        type="button"
        class="quiet wordy"
        disabled={busy}
        onClick={() => run(() => saveReport(`ticket-${id}`, { ticket: id }))}
      >
        <FileDown size={14} /> {busy ? "Writing…" : "Report"}
      </button>
      {isMember.value && !isRecord && (
        <button type="button" class="quiet" onClick={() => setEditing(true)}>
          <Pencil size={14} /> Edit
        </button>
      )}
      <button
        type="button"
        class="icon wordy"
        aria-label="Copy the link"
        title="Copy the link"
        onClick={() => copyLink(id)}
      >
        <Link size={15} />
      </button>
    </>
  );
  return (
    <Dialog
      shape="drawer"
      title={`#${id}${ticket ? ` · ${ticket.project}` : ""}`}
      label={`Ticket ${id}`}
      actions={actions}
    >
      <Problem text={error ?? notLoaded} />
      {!ticket && !notLoaded && <p class="hint">Loading…</p>}
      {ticket &&
        (isEditing ? (
          <EditTicket ticket={ticket} onDone={() => setEditing(false)} />
        ) : isRecord ? (
          <Record ticket={ticket} />
        ) : (
          <Details ticket={ticket} />
        ))}
    </Dialog>
  );
}
