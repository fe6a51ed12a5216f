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

function stagesOf({ purpose, revising, spec, plan }: Card): string[] {
  if (purpose !== "build") return ["prepare", purpose];
  const gates = [...(spec ? ["spec"] : []), ...(plan ? ["plan"] : [])];
  return [
    ...(revising ? ["revise"] : ["prepare", "explore", ...gates, "write-tests", "implement"]),
    "review",
    "publish",
  ];
}

export function CardView({ card }: { card: Card }) {
  const hasSprung = useComputed(() => sprungBack.value === card.id).value;
  const showsProject = projects.value.length > 1 && !currentProject.value;
  const label = { build: card.kind !== "change" && card.kind, decompose: "goal", suggest: "ideas" }[
    card.purpose
  ];
  const before = [...new Set([...(card.follows ? [card.follows] : []), ...card.after])];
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
        {label && <span>{label}</span>}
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
          {before.length > 0 && card.column !== "done" && card.activity !== "waiting" && (
            <span class="badge">After {before.map((id) => `#${id}`).join(", ")}</span>
          )}
          {card.column !== "done" && <ReviewBadges review={card.review} />}
        </div>
      )}
      {card.activity === "approval" && (
        <div class="next-steps">
          <button type="button" onClick={() => open({ name: "ticket", id: card.id })}>
            Read the {card.purpose === "build" ? card.stage : "tickets"}
          </button>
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
  const stages = stagesOf(card);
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
