import { Banners } from "../app/Banners";
import { Overlay } from "../app/Overlay";
import { Toasts } from "../app/Toasts";
import { cards, snapshots } from "../state/board";
import { overlay } from "../state/route";
import { RunView } from "./RunView";
import { Session } from "./Session";

/** The run notebook's widget. `runs` pairs each run with its ticket. */
export function Runs({ runs, isServed }: { runs: [number, number][]; isServed: boolean }) {
  return (
    <div class="felix embedded">
      <main class="side-by-side">
        {runs.map(([run, ticket]) => {
          const card = cards.value.get(ticket);
          return (
            card && (
              <Session
                key={run}
                card={card}
                title={`Run ${run}: #${ticket} ${card.title}`}
                isLatest={card.run_id === run}
              >
                <RunView key={snapshots.value} card={card} run={run} />
              </Session>
            )
          );
        })}
      </main>
      <Banners isServed={isServed} />
      <Overlay />
      {!overlay.value && <Toasts />}
    </div>
  );
}
