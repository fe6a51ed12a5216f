import { OctagonAlert } from "lucide-preact";
import { Problem } from "../shared/Field";
import { useAction, useDraft } from "../shared/hooks";
import { WithCode } from "../shared/Markdown";
import { isAdmin, isMember } from "../state/board";
import { call } from "../state/connection";
import { open } from "../state/route";
import type { Ticket } from "../state/types";

export function WayOn({ ticket }: { ticket: Ticket }) {
  const { id, blocked_kind: kind } = ticket;
  const { draft, change, discard } = useDraft(`reply-${id}`, { reply: "" });
  const { busy, error, run, submit } = useAction();
  const [reason = "", ...output] = (ticket.blocked_reason ?? "").split("\n\n");
  const hasOutput = (kind === "setup" || kind === "ci") && output.length > 0;
  const hasWorked =
    Object.keys(ticket.handoff).length > 0 &&
    !["explore", "spec", "plan", "race"].includes(ticket.stage ?? "");
  const resume = async (args: object = {}) => {
    await call("resume_ticket", { id, reply: draft.reply, ...args });
    discard();
  };
  return (
    <form class="way-on" aria-label="Blocked" onSubmit={submit(resume)}>
      <h3>
        <OctagonAlert size={15} /> Blocked
      </h3>
      <p class="why">
        <WithCode text={hasOutput ? reason : (ticket.blocked_reason ?? "")} />
      </p>
      {hasOutput && <pre>{output.join("\n\n")}</pre>}
      <p class="hint">{ticket.way_on}</p>
      {kind !== "setup" && kind !== "model" && isMember.value && (
        <textarea
          aria-label="Reply to the agent"
          placeholder="Reply to the agent"
          rows={2}
          value={draft.reply}
          onInput={(event) => change({ reply: event.currentTarget.value })}
        />
      )}
      <Problem text={error} />
      <div class="row" hidden={!isMember.value}>
        <button type="submit" class="primary" disabled={busy}>
          {draft.reply.trim() ? "Reply and resume" : "Resume"}
        </button>
        {kind === "setup" && isAdmin.value && (
          <button type="button" onClick={() => open({ name: "project", project: ticket.project })}>
            Setup and checks
          </button>
        )}
        {(kind === "model" || kind === "cap" || kind === "setup" || kind === "publish") && isAdmin.value && (
          <button type="button" onClick={() => open({ name: "settings" })}>
            Open settings
          </button>
        )}
        {kind === "not_red" &&
          !ticket.revising &&
          ["refactor", "chore"].map((other) => (
            <button key={other} type="button" onClick={() => run(() => resume({ kind: other }))}>
              Go on as a {other}
            </button>
          ))}
        {ticket.revising && (
          <button type="button" onClick={() => run(() => call("drop_revision", { id }))}>
            Drop this revision
          </button>
        )}
        {hasWorked && !ticket.revising && kind !== "no_change" && (
          <button type="button" onClick={() => run(() => call("publish_draft", { id }))}>
            Publish as draft
          </button>
        )}
        {ticket.stage !== "prepare" && (
          <button type="button" onClick={() => run(() => call("restart_ticket", { id }))}>
            Start over
          </button>
        )}
      </div>
    </form>
  );
}
