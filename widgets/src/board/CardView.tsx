import { useComputed } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Label } from "../organising/Labels";
import { PriorityMark } from "../organising/Priority";
import { NextStep } from "../review/NextStep";
import { ReviewBadges } from "../review/ReviewBadges";
import { Cost } from "../shared/Cost";
import { numbers } from "../shared/format";
import { WithCode } from "../shared/Markdown";
import { currentProject, doing, isMember, projects } from "../state/board";
import { sprungBack } from "../state/moves";
import { open, overlay, watchSession } from "../state/route";
import { cursor, isTicked, selectUpTo, toggle } from "../state/selection";
import type { Card } from "../state/types";
import { predecessors } from "../state/types";
import { DevLink } from "../ticket/Worktree";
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

export function CardView({ card, withProject }: { card: Card; withProject?: boolean }) {
  const hasSprung = useComputed(() => sprungBack.value === card.id).value;
  const isSelected = useComputed(() => isTicked(card.id)).value;
  const hasCursor = useComputed(() => cursor.value === card.id).value;
  const takesFocus = useComputed(() => cursor.value === card.id && !overlay.value).value;
  const title = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => {
    if (takesFocus) focusUnlessTyping(title.current);
  }, [takesFocus, card.position]);
  const showsProject = projects.value.length > 1 && (withProject || !currentProject.value);
  const label = {
    build: card.kind !== "change" && card.kind,
    decompose: "goal",
    suggest: "ideas",
    ops: "ops",
    entry: "entrant",
  }[card.purpose];
  const before = predecessors(card);
  const reason = card.blocked_reason ?? card.pause_reason ?? card.notice;
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the title's button takes the keyboard
    <article
      class={`card ${card.activity ?? ""} ${card.cancelled ? "cancelled" : ""} ${hasSprung ? "sprung" : ""} ${isSelected ? "selected" : ""} ${hasCursor ? "cursor" : ""}`}
      data-ticket={card.id}
      onClick={(event) => {
        if ((event.target as Element).closest("a, .session-link, .run-controls, .next-steps")) return;
        if (isMember.peek() && event.shiftKey) selectUpTo(card);
        else if (isMember.peek() && (event.ctrlKey || event.metaKey)) toggle(card.id);
        else open({ name: "ticket", id: card.id });
      }}
    >
      <div class="meta">
        <span>#{card.id}</span>
        <PriorityMark priority={card.priority} />
        {showsProject && <span class="project">{card.project}</span>}
        {label && <span>{label}</span>}
        <Cost card={card} />
        <RunControls card={card} />
      </div>
      <button
        ref={title}
        type="button"
        class="title"
        aria-description={isSelected ? "Selected" : undefined}
        onFocus={({ currentTarget }) => {
          if (currentTarget.matches(":focus-visible")) cursor.value = card.id;
        }}
      >
        {card.title}
      </button>
      {card.labels.length > 0 && (
        <div class="badges">
          {card.labels.map((text) => (
            <Label key={text} text={text} />
          ))}
        </div>
      )}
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
          <DevLink url={card.dev_url} />
          {before.length > 0 && card.column !== "done" && card.activity !== "waiting" && (
            <span class="badge">After {numbers(before)}</span>
          )}
          {card.column !== "done" && <ReviewBadges review={card.review} />}
        </div>
      )}
      {card.stage === "race" && card.activity !== "running" && card.column !== "done" && (
        <div class="next-steps">
          <button type="button" onClick={() => open({ name: "race", id: card.id })}>
            Compare the models
          </button>
        </div>
      )}
      {card.activity === "approval" && card.stage !== "race" && (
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

/** Scrolls only if it does focus: a card that an agent moves must not take the page from someone typing. */
function focusUnlessTyping(title: HTMLElement | null): void {
  const active = (title?.getRootNode() as Document | undefined)?.activeElement;
  if (active?.matches("input, textarea, select")) return;
  // After a dialog has left the page, which is inert until then.
  queueMicrotask(() => {
    title?.focus({ preventScroll: true });
    title?.closest(".card")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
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
      <span class="doing">{useComputed(() => doing.value.get(card.id) ?? "Working…")}</span>
    </button>
  );
}
