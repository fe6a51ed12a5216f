import { Flag } from "lucide-preact";
import { open } from "../state/route";
import type { Ticket } from "../state/types";

export function RaceNotice({ ticket: { id, has_race, race, stage, activity } }: { ticket: Ticket }) {
  const awaitsPick = stage === "race" && activity === "approval";
  return (
    has_race && (
      <section class={awaitsPick ? "gate" : "stack tight"} aria-label="Race">
        {awaitsPick ? (
          <h3>
            <Flag size={15} /> The race needs your pick
          </h3>
        ) : (
          <h3>Best of several</h3>
        )}
        <div class="row wrapping">
          <button
            type="button"
            class={awaitsPick ? "primary" : ""}
            onClick={() => open({ name: "race", id })}
          >
            Compare them
          </button>
          <span class="hint">{race.join(", ")}</span>
        </div>
      </section>
    )
  );
}
