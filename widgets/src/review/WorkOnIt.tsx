import { Composer } from "../shared/Composer";
import { call } from "../state/connection";
import type { Ticket } from "../state/types";

export function WorkOnIt({ ticket }: { ticket: Ticket }) {
  const { id, review } = ticket;
  if (!review || review.state === "merged" || review.state === "closed" || ticket.blocked_reason) return null;
  return (
    <Composer
      name={`request-${id}`}
      label="Tell the agent what to change"
      action={ticket.pr_url ? "Work on this PR" : "Work on this branch"}
      disabled={Boolean(ticket.activity)}
      onSend={(request) => call("revise_ticket", { id, request })}
    />
  );
}
