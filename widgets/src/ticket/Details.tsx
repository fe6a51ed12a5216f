import { useLayoutEffect, useRef } from "preact/hooks";
import { Outcome, StateBadge } from "../board/Badges";
import { Attachments, attach, Stored } from "../intake/Attachments";
import { takingFiles } from "../intake/files";
import { prioritise, restore } from "../organising/changes";
import { LabelEditor } from "../organising/Labels";
import { PrioritySelect } from "../organising/Priority";
import { GateView } from "../planning/GateView";
import { HowItRuns } from "../planning/HowItRuns";
import { RaceNotice } from "../race/RaceNotice";
import { ReviewBadges } from "../review/ReviewBadges";
import { WorkOnIt } from "../review/WorkOnIt";
import { Cost } from "../shared/Cost";
import { Problem } from "../shared/Field";
import { useAction } from "../shared/hooks";
import { Markdown, WithCode } from "../shared/Markdown";
import { isMember } from "../state/board";
import { call } from "../state/connection";
import type { Ticket } from "../state/types";
import { HandBack } from "../terminal/HandBack";
import { Deeds } from "./Deeds";
import { EvidenceView } from "./EvidenceView";
import { TicketActions } from "./TicketActions";
import { WayOn } from "./WayOn";
import { Worktree } from "./Worktree";

export function Details({ ticket }: { ticket: Ticket }) {
  const { id, attachments } = ticket;
  const { error, run, runInTurn } = useAction();
  const add = (files: File[]) => runInTurn(() => attach(id, files));
  const page = useRef<HTMLDivElement>(null);
  // Whoever opens a question starts typing. On a phone, the keyboard would cover it.
  useLayoutEffect(() => {
    if (ticket.needs === "question" && matchMedia("(pointer: coarse)").matches === false)
      page.current?.querySelector<HTMLElement>(".way-on textarea")?.focus();
  }, []);
  const builds = ticket.purpose === "build";
  return (
    <div ref={page} class="stack details-view" {...takingFiles(add)}>
      <h1>{ticket.title}</h1>
      <div class="badges">
        <StateBadge card={ticket} />
        <Outcome card={ticket} />
        <ReviewBadges review={ticket.review} />
        <span class="badge">{builds ? ticket.kind : "goal"}</span>
        <Cost card={ticket} look="badge" />
      </div>
      {ticket.shelf && (
        <p class="notice row">
          <span>This ticket is {ticket.shelf}.</span>
          {isMember.value && (
            <button type="button" class="link" onClick={() => restore([ticket])}>
              Restore it
            </button>
          )}
        </p>
      )}
      {isMember.value && !ticket.shelf && <TicketActions ticket={ticket} />}
      <HandBack card={ticket} />
      {ticket.blocked_reason && <WayOn ticket={ticket} />}
      <GateView ticket={ticket} />
      <RaceNotice ticket={ticket} />
      {ticket.pause_reason && <p class="notice">{ticket.pause_reason} It goes on by itself.</p>}
      {[ticket.notice, ticket.review?.problem].map(
        (text) =>
          text && (
            <p key={text} class="notice">
              {text}
            </p>
          ),
      )}
      {ticket.description.trim() && <Markdown text={ticket.description} />}
      {builds && (
        <section>
          <h3>Acceptance criteria</h3>
          {!ticket.criteria.length && (
            <p class="hint">
              {ticket.spec === false
                ? "None, so the title is what must be proven."
                : "None yet. The spec drafts them."}
            </p>
          )}
          <ol>
            {ticket.criteria.map((criterion) => (
              <li key={criterion}>
                <WithCode text={criterion} />
              </li>
            ))}
          </ol>
        </section>
      )}
      <div class="row sorting">
        <PrioritySelect value={ticket.priority} onChange={(priority) => prioritise([ticket], priority)} />
        <LabelEditor tickets={[ticket]} />
      </div>
      <Attachments
        names={attachments}
        onAdd={add}
        onRemove={(index) => run(() => call("detach_file", { id, name: attachments[index] }))}
        draw={(name) => <Stored id={id} name={name} />}
      />
      <Problem text={error} />
      {ticket.evidence && <EvidenceView evidence={ticket.evidence} />}
      <WorkOnIt ticket={ticket} />
      {ticket.branch && builds && <Worktree ticket={ticket} />}
      {builds && ticket.column !== "done" && (
        <fieldset class="bare" disabled={!isMember.value}>
          <HowItRuns ticket={ticket} />
        </fieldset>
      )}
      {ticket.lessons.length > 0 && (
        <section>
          <h3>Lessons that it was given</h3>
          <ul>
            {ticket.lessons.map(({ id, text }) => (
              <li key={id}>
                <WithCode text={text} />
              </li>
            ))}
          </ul>
        </section>
      )}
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
      <Deeds ticket={ticket} />
    </div>
  );
}
