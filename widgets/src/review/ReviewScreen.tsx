import { RefreshCw } from "lucide-preact";
import { useState } from "preact/hooks";
import { Outcome, StateBadge } from "../board/Badges";
import { Dialog } from "../shared/Dialog";
import { Problem } from "../shared/Field";
import { counted } from "../shared/format";
import { useAction } from "../shared/hooks";
import { useFetched } from "../shared/useFetched";
import { isMember } from "../state/board";
import { call } from "../state/connection";
import type { Comment } from "../state/review-types";
import { open } from "../state/route";
import type { Ticket } from "../state/types";
import { EvidenceView } from "../ticket/EvidenceView";
import { useTicket } from "../ticket/useTicket";
import { WayOn } from "../ticket/WayOn";
import { DiffPane } from "./DiffPane";
import { NextStep } from "./NextStep";
import { ReviewBadges } from "./ReviewBadges";
import { isOpen, type Thread, ThreadView, threadsOf } from "./ThreadView";
import { WorkOnIt } from "./WorkOnIt";
import "./review.css";

const PAGE = 30;

export function ReviewScreen({ id }: { id: number }) {
  const ticket = useTicket(id);
  const comments = useFetched<Comment[]>("list_comments", { id }, ticket?.review?.version).value;
  const threads = threadsOf(comments ?? []);
  const actions = ticket && (
    <>
      <button type="button" class="quiet" onClick={() => open({ name: "ticket", id })}>
        Open ticket
      </button>
      <NextStep card={ticket} />
    </>
  );
  return (
    <Dialog
      shape="wide"
      title={`#${id} ${ticket?.title ?? ""}`}
      label={`Changes of ticket ${id}`}
      actions={actions}
    >
      {ticket && (
        <>
          <DiffPane ticket={ticket} threads={threads} />
          <aside class="stack details-view" aria-label="Evidence and comments">
            <div class="badges">
              <StateBadge card={ticket} />
              <Outcome card={ticket} />
              <ReviewBadges review={ticket.review} />
            </div>
            {ticket.blocked_reason && <WayOn ticket={ticket} />}
            {(ticket.pause_reason ?? ticket.notice) && (
              <p class="notice">{ticket.pause_reason ?? ticket.notice}</p>
            )}
            {ticket.evidence && <EvidenceView evidence={ticket.evidence} />}
            <WorkOnIt ticket={ticket} />
            {ticket.review && <Comments ticket={ticket} threads={threads} />}
          </aside>
        </>
      )}
    </Dialog>
  );
}

function Comments({ ticket, threads }: { ticket: Ticket; threads: Thread[] }) {
  const { id, review } = ticket;
  const { busy, error, run } = useAction();
  const [drawn, setDrawn] = useState(PAGE);
  const ordered = [...threads.filter(isOpen), ...threads.filter((thread) => !isOpen(thread)).reverse()];
  return (
    <section>
      <h3>Comments</h3>
      {!threads.length && review?.state !== "merged" && (
        <p class="hint">None yet. Point at a line and press + to leave one.</p>
      )}
      {Boolean(review?.waiting) && isMember.value && (
        <button
          type="button"
          class="primary"
          disabled={busy || Boolean(ticket.stage)}
          onClick={() => run(() => call("revise_ticket", { id }))}
        >
          <RefreshCw size={13} /> Address {counted(review?.waiting ?? 0, "comment")}
        </button>
      )}
      <Problem text={error} />
      {ordered.slice(0, drawn).map((thread) => (
        <ThreadView key={thread[0].thread} id={id} thread={thread} withPlace />
      ))}
      {drawn < ordered.length && (
        <button type="button" class="link" onClick={() => setDrawn(drawn + 3 * PAGE)}>
          Show more ({ordered.length - drawn} left)
        </button>
      )}
    </section>
  );
}
