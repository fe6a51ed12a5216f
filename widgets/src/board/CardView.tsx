import { useComputed } from "@preact/signals";
import { NextStep } from "../review/NextStep";
import { ReviewBadges } from "../review/ReviewBadges";
import { dollars } from "../shared/format";
import { WithCode } from "../shared/Markdown";
import { currentProject, doing, projects } from "../state/board";
import { sprungBack } from "../state/moves";
import { open, watchSession } from "../state/route";
import type { Card } from "../state/types";
import { Outcome, StateBadge } from "./Badges";
import { RunControls } from "./RunControls";

const STAGES = ["prepare", "explore", "write-tests", "implement", "review", "publish"];
const REVISION_STAGES = ["revise", "review", "publish"];

export function CardView({ card }: { card: Card }) {
  const hasSprung = useComputed(() => sprungBack.value === card.id).value;
  const showsProject = projects.value.length > 1 && !currentProject.value;
  const reason = card.blocked_reason ?? card.pause_reason ?? card.notice;
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the title's button takes the keyboard
    <article
      class={`card ${card.activity ?? ""} ${card.cancelled ? "cancelled" : ""} ${hasSprung ? "sprung" : ""}`}
      data-ticket={card.id}
      onClick={(event) => {
        if (!(event.target as Element).closest("a, .session-link, .run-controls, .next-steps"))
          open({ name: "ticket", id: card.id });
      }}
    >
      <div class="meta">
        <span>#{card.id}</span>
        {showsProject && <span class="project">{card.project}</span>}
        {card.kind !== "change" && <span>{card.kind}</span>}
        {card.cost_usd > 0 && <span class="cost">{dollars(card.cost_usd)}</span>}
        <RunControls card={card} />
      </div>
      <button type="button" class="title">
        {card.title}
      </button>
      {reason && (
        <p class="reason">
          <WithCode text={reason.slice(0, 400)} />
        </p>
      )}
      {card.activity === "running" ? (
        <Running card={card} />
      ) : (
        <div class="badges">
          <StateBadge card={card} />
          <Outcome card={card} />
          {card.column !== "done" && <ReviewBadges review={card.review} />}
        </div>
      )}
      {card.column === "dev_complete" && card.review && (
        <div class="next-steps">
          <button type="button" onClick={() => open({ name: "review", id: card.id })}>
            Review
          </button>
          <NextStep card={card} />
        </div>
      )}
    </article>
  );
}

function Running({ card }: { card: Card }) {
  const stages = card.revising ? REVISION_STAGES : STAGES;
  const reached = stages.indexOf(card.stage === "learn" ? "publish" : (card.stage ?? "prepare"));
  return (
    <button
      type="button"
      class="session-link"
      title="Watch the session"
      onClick={() => watchSession(card.id)}
    >
      <span class="stages">
        {stages.map((stage, index) => (
          <i key={stage} class={index < reached ? "past" : index === reached ? "now" : ""} />
        ))}
      </span>
      <StateBadge card={card} />
      <span class="doing">{doing.value.get(card.id) ?? "Working…"}</span>
    </button>
  );
}
