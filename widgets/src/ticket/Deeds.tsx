import { useState } from "preact/hooks";
import { clock } from "../shared/format";
import { useFetched } from "../shared/useFetched";
import { me } from "../state/board";
import type { Ticket } from "../state/types";

const SHOWN = 6;

interface Deed {
  at: number;
  actor: string;
  text: string;
  replaced: string | null;
}

export const nameOf = (actor: string) =>
  actor === me.value?.name ? "You" : ({ felix: "Felix", owner: "The owner" }[actor] ?? actor);

export function Deeds({ ticket }: { ticket: Ticket }) {
  const all = useFetched<Deed[]>("list_deeds", { id: ticket.id }, ticket).value ?? [];
  const [showsAll, setShowsAll] = useState(false);
  const hidden = showsAll ? 0 : Math.max(0, all.length - SHOWN);
  return (
    <section class="deeds" aria-label="History">
      <h3>History</h3>
      {hidden > 0 && (
        <button type="button" class="link" onClick={() => setShowsAll(true)}>
          Show {hidden} earlier
        </button>
      )}
      <ol>
        {all.slice(hidden).map(({ at, actor, text, replaced }) => (
          <li key={`${at} ${text}`}>
            <div>
              <b>{nameOf(actor)}</b> {text}
              {replaced && (
                <details>
                  <summary>What it was</summary>
                  <pre>{replaced}</pre>
                </details>
              )}
            </div>
            <time>{clock(at)}</time>
          </li>
        ))}
      </ol>
    </section>
  );
}
