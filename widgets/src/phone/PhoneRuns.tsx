import { Activity } from "lucide-preact";
import { CardList } from "../board/Column";
import { Guidance } from "../sessions/RunView";
import { Session } from "../sessions/Session";
import { Stream } from "../sessions/Stream";
import { Nothing } from "../shared/Nothing";
import { cards, snapshots, visibleCards } from "../state/board";
import { open, route } from "../state/route";
import "../sessions/sessions.css";

export function PhoneRuns() {
  const card = cards.value.get(route.value.ticket ?? 0);
  const active = visibleCards.value
    .filter(({ activity }) => activity)
    .sort((a, b) => Number(b.activity === "running") - Number(a.activity === "running") || a.id - b.id);
  if (card) {
    const actions = (
      <button type="button" class="quiet" onClick={() => open({ name: "ticket", id: card.id })}>
        Open ticket
      </button>
    );
    return (
      <main class="side-by-side">
        <Session card={card} title={`#${card.id} ${card.title}`} actions={actions}>
          <Stream key={`${snapshots.value} ${card.id}`} card={card} />
          <Guidance card={card} />
        </Session>
      </main>
    );
  }
  return active.length ? (
    <main class="phone-board">
      <CardList cards={active} />
    </main>
  ) : (
    <Nothing Icon={Activity} title="Nothing is running">
      Start a ticket, and follow its agent here.
    </Nothing>
  );
}
