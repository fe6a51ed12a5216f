import { Outcome, StateBadge } from "../board/Badges";
import { Cost } from "../shared/Cost";
import { Markdown, WithCode } from "../shared/Markdown";
import { open } from "../state/route";
import type { Ticket } from "../state/types";
import { EvidenceView } from "./EvidenceView";

/** A ticket that only Felix changes: a repair, an entrant in a race, or a run in CI. */
export function Record({ ticket }: { ticket: Ticket }) {
  const { entry, parent, shelf } = ticket;
  return (
    <div class="stack details-view">
      {shelf !== "ops" && (
        <>
          <h1>{ticket.title}</h1>
          <div class="badges">
            <StateBadge card={ticket} />
            <Outcome card={ticket} />
            <Cost card={ticket} look="badge" />
          </div>
          <p class="notice row">
            <span>
              {entry
                ? `This is ${entry.model}, in the race of #${parent}.`
                : "This is the record of a run in CI."}
            </span>
            {entry && parent && (
              <button type="button" class="link" onClick={() => open({ name: "ticket", id: parent })}>
                Open #{parent}
              </button>
            )}
          </p>
        </>
      )}
      {ticket.blocked_reason && (
        <p class="why">
          <WithCode text={ticket.blocked_reason} />
        </p>
      )}
      <Markdown text={ticket.description} />
      {ticket.evidence && <EvidenceView evidence={ticket.evidence} />}
    </div>
  );
}
