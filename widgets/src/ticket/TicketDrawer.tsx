import { Activity, Pencil } from "lucide-preact";
import { useState } from "preact/hooks";
import { Outcome, StateBadge } from "../board/Badges";
import { Dialog } from "../shared/Dialog";
import { dollars } from "../shared/format";
import { Markdown, WithCode } from "../shared/Markdown";
import { watchSession } from "../state/route";
import type { Ticket } from "../state/types";
import { EditTicket } from "./EditTicket";
import { EvidenceView } from "./EvidenceView";
import { TicketActions } from "./TicketActions";
import { useTicket } from "./useTicket";
import { WayOn } from "./WayOn";

export function TicketDrawer({ id }: { id: number }) {
  const ticket = useTicket(id);
  const [isEditing, setEditing] = useState(false);
  const actions = ticket && !isEditing && (
    <>
      {(ticket.run_id || ticket.activity) && (
        <button type="button" class="quiet" onClick={() => watchSession(id)}>
          <Activity size={14} /> Session
        </button>
      )}
      <button type="button" class="quiet" onClick={() => setEditing(true)}>
        <Pencil size={14} /> Edit
      </button>
    </>
  );
  return (
    <Dialog
      drawer
      title={`#${id}${ticket ? ` · ${ticket.project}` : ""}`}
      label={`Ticket ${id}`}
      actions={actions}
    >
      {ticket &&
        (isEditing ? (
          <EditTicket ticket={ticket} onDone={() => setEditing(false)} />
        ) : (
          <Details ticket={ticket} />
        ))}
    </Dialog>
  );
}

function Details({ ticket }: { ticket: Ticket }) {
  return (
    <div class="stack details-view">
      <h1>{ticket.title}</h1>
      <div class="badges">
        <StateBadge card={ticket} />
        <Outcome card={ticket} />
        <span class="badge">{ticket.kind}</span>
        {ticket.cost_usd > 0 && <span class="badge">{dollars(ticket.cost_usd)}</span>}
      </div>
      <TicketActions ticket={ticket} />
      {ticket.blocked_reason && <WayOn ticket={ticket} />}
      {ticket.pause_reason && <p class="notice">{ticket.pause_reason} It goes on by itself.</p>}
      {ticket.description.trim() && <Markdown text={ticket.description} />}
      <section>
        <h3>Acceptance criteria</h3>
        {!ticket.criteria.length && <p class="hint">None, so the title is what must be proven.</p>}
        <ol>
          {ticket.criteria.map((criterion) => (
            <li key={criterion}>
              <WithCode text={criterion} />
            </li>
          ))}
        </ol>
      </section>
      {ticket.evidence && <EvidenceView evidence={ticket.evidence} />}
      {Object.keys(ticket.handoff).length > 0 && (
        <section>
          <h3>Handoff</h3>
          {Object.entries(ticket.handoff).map(([name, text]) => (
            <details key={name} class="handoff">
              <summary>{name}</summary>
              <Markdown text={text} />
            </details>
          ))}
        </section>
      )}
      {ticket.branch && (
        <dl class="places">
          <dt>Branch</dt>
          <dd>{ticket.branch}</dd>
          <dt>Worktree</dt>
          <dd>{ticket.worktree ?? "removed"}</dd>
        </dl>
      )}
    </div>
  );
}
