import { Activity } from "lucide-preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { Outcome, StateBadge } from "../board/Badges";
import { RunControls } from "../board/RunControls";
import { dollars } from "../shared/format";
import { cards, snapshots, visibleCards } from "../state/board";
import { go, open, route } from "../state/route";
import type { Card } from "../state/types";
import { Stream } from "./Stream";
import "./sessions.css";

const PAGE = 100;

const urgency = (card: Card) =>
  card.activity === "running" ? 0 : card.activity ? 1 : card.blocked_reason ? 2 : 3;

export function Sessions() {
  const [drawn, setDrawn] = useState(PAGE);
  const sessions = visibleCards.value
    .filter((card) => card.run_id || card.activity)
    .sort((a, b) => urgency(a) - urgency(b) || (b.run_id ?? 0) - (a.run_id ?? 0) || a.id - b.id);
  const selected = cards.value.get(route.value.ticket ?? 0);
  const first = sessions[0]?.id ?? null;
  useLayoutEffect(() => {
    if (!selected) go({ ticket: first });
  }, [selected, first]);
  if (!selected) {
    return (
      <main class="centred">
        <div class="nothing">
          <Activity size={30} />
          <h1>No sessions yet</h1>
          <p class="lead">Drag a ticket to In Progress, and its agent's work appears here as it happens.</p>
        </div>
      </main>
    );
  }
  return (
    <main class="sessions">
      <nav aria-label="Sessions">
        {sessions.slice(0, drawn).map((card) => (
          <button
            key={card.id}
            type="button"
            aria-current={card === selected}
            onClick={() => go({ ticket: card.id })}
          >
            <span class="name">
              <span class="number">#{card.id}</span> {card.title}
            </span>
            <span class="badges">
              <StateBadge card={card} />
              {card.cost_usd > 0 && <span class="cost">{dollars(card.cost_usd)}</span>}
            </span>
          </button>
        ))}
        {drawn < sessions.length && (
          <button type="button" class="quiet" onClick={() => setDrawn(drawn + PAGE)}>
            Show older sessions
          </button>
        )}
      </nav>
      <section class="session">
        <header>
          <h1>{selected.title}</h1>
          <StateBadge card={selected} />
          <Outcome card={selected} />
          <RunControls card={selected} />
          <button type="button" class="quiet" onClick={() => open({ name: "ticket", id: selected.id })}>
            Open ticket
          </button>
        </header>
        <Stream key={`${snapshots.value} ${selected.id}`} card={selected} />
      </section>
      {/* The notebook's live cell lies over this. */}
      <div class="cell-space" />
    </main>
  );
}
