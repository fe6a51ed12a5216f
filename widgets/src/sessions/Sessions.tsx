import { Activity, SquareTerminal } from "lucide-preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { StateBadge } from "../board/Badges";
import { Cost } from "../shared/Cost";
import { Nothing } from "../shared/Nothing";
import { cardlessRuns, cards, snapshots, visibleCards } from "../state/board";
import { go, open, route } from "../state/route";
import type { Card } from "../state/types";
import { Guidance, RunView } from "./RunView";
import { NotebookButton, Session } from "./Session";
import { Stream } from "./Stream";
import "./sessions.css";

const PAGE = 100;
const ALL_RUNNING = 0;

const urgency = (card: Card) =>
  card.activity === "running" || (card.purpose === "ops" && card.stage)
    ? 0
    : card.activity
      ? 1
      : card.blocked_reason
        ? 2
        : 3;

const nameOf = ({ entry, parent, shelf, title }: Card) =>
  entry ? `${entry.model}, for #${parent}` : shelf === "ci" ? `In CI: ${title}` : title;

export function Sessions() {
  const [drawn, setDrawn] = useState(PAGE);
  const sessions = [...visibleCards.value, ...cardlessRuns.value]
    .filter((card) => card.run_id || card.activity)
    .sort((a, b) => urgency(a) - urgency(b) || (b.run_id ?? 0) - (a.run_id ?? 0) || a.id - b.id);
  const selected = cards.value.get(route.value.ticket ?? 0);
  const running = sessions.filter((card) => card.activity === "running").sort((a, b) => a.id - b.id);
  const showsAll = route.value.ticket === ALL_RUNNING && running.length > 0;
  const first = running.length > 1 ? ALL_RUNNING : (sessions[0]?.id ?? null);
  useLayoutEffect(() => {
    if (!selected && !showsAll) go({ ticket: first });
  }, [selected, showsAll, first]);
  if (!selected && !showsAll) {
    return (
      <Nothing Icon={Activity} title="No sessions yet">
        Drag a ticket to In Progress, and its agent's work appears here as it happens.
      </Nothing>
    );
  }
  return (
    <main class="sessions">
      <nav aria-label="Sessions">
        {(running.length > 1 || showsAll) && (
          <button type="button" aria-current={showsAll} onClick={() => go({ ticket: ALL_RUNNING })}>
            <span class="name">All running ({running.length})</span>
          </button>
        )}
        {sessions.slice(0, drawn).map((card) => (
          <button
            key={card.id}
            type="button"
            aria-current={card === selected}
            onClick={() => go({ ticket: card.id })}
          >
            <span class="name">
              <span class="number">#{card.id}</span> {nameOf(card)}
            </span>
            <span class="badges">
              <StateBadge card={card} />
              <Cost card={card} />
            </span>
          </button>
        ))}
        {drawn < sessions.length && (
          <button type="button" class="quiet" onClick={() => setDrawn(drawn + PAGE)}>
            Show older sessions
          </button>
        )}
      </nav>
      {selected ? <One card={selected} /> : <All running={running} />}
    </main>
  );
}

function One({ card }: { card: Card }) {
  const actions = (
    <>
      {card.branch && card.column !== "done" && card.shelf !== "race" && card.shelf !== "ci" && (
        <button type="button" class="quiet" onClick={() => open({ name: "terminal", id: card.id })}>
          <SquareTerminal size={14} /> Terminal
        </button>
      )}
      <NotebookButton card={card} />
      <button
        type="button"
        class="quiet"
        onClick={() => open({ name: "ticket", id: (card.entry && card.parent) || card.id })}
      >
        {card.purpose === "ops" ? "Read the report" : "Open ticket"}
      </button>
    </>
  );
  return (
    <>
      <Session card={card} actions={actions}>
        <RunView key={`${snapshots.value} ${card.id}`} card={card} run={null} />
      </Session>
      {/* The notebook's live cell lies over this. */}
      <div class="cell-space" />
    </>
  );
}

function All({ running }: { running: Card[] }) {
  return (
    <div class="side-by-side">
      {running.map((card) => (
        <Session
          key={card.id}
          card={card}
          title={`#${card.id} ${nameOf(card)}`}
          actions={<NotebookButton card={card} />}
        >
          <Stream key={snapshots.value} card={card} />
          <Guidance card={card} />
        </Session>
      ))}
    </div>
  );
}
