import { Activity, Trophy } from "lucide-preact";
import { StateBadge } from "../board/Badges";
import { Patch } from "../sessions/Output";
import { Dialog } from "../shared/Dialog";
import { Problem } from "../shared/Field";
import { counted, duration, spent } from "../shared/format";
import { useAction } from "../shared/hooks";
import { WithCode } from "../shared/Markdown";
import { useFetched } from "../shared/useFetched";
import { cards, isMember } from "../state/board";
import { call } from "../state/connection";
import { open, watchSession } from "../state/route";
import type { Evidence, Ticket } from "../state/types";
import { EvidenceView } from "../ticket/EvidenceView";
import "./race.css";

interface Entrant extends Pick<Ticket, "id" | "cycle" | "cost_usd" | "unpriced_tokens" | "findings"> {
  model: string;
  standing: string;
  reason: string | null;
  seconds: number;
  evidence: Evidence | null;
  changes: { added: number; removed: number }[];
  diff: string;
  is_diff_cut: boolean;
}

interface Race {
  outcome: string | null;
  winner: number | null;
  entrants: Entrant[];
}

export function RaceScreen({ id }: { id: number }) {
  const inRace = [...cards.value.values()].filter((card) => card.id === id || card.parent === id);
  const version = JSON.stringify(
    inRace.map((card) => [card.activity, card.stage, card.cycle, card.cost_usd]),
  );
  const { value: race, error: notLoaded } = useFetched<Race>("show_race", { id }, version);
  const { busy, error, run } = useAction();
  const pick = (entrant: number) =>
    run(async () => {
      await call("pick_winner", { id, entrant });
      open(null);
    });
  const isOpen = race?.winner === null && cards.value.get(id)?.stage === "race" && isMember.value;
  return (
    <Dialog
      shape="wide"
      title={`#${id} · ${cards.value.get(id)?.title ?? ""}`}
      label={`The race of ticket ${id}`}
    >
      <div class="race-screen">
        <Problem text={error ?? notLoaded} />
        {race && (
          <p class="hint">{race.outcome ?? "Each has the same locked tests, and the same reviewer."}</p>
        )}
        <div class="entrants">
          {race?.entrants.map((entrant) => (
            <Lane
              key={entrant.id}
              entrant={entrant}
              hasWon={entrant.id === race.winner}
              onPick={isOpen && !busy ? () => pick(entrant.id) : null}
            />
          ))}
        </div>
      </div>
    </Dialog>
  );
}

function Lane({
  entrant,
  hasWon,
  onPick,
}: {
  entrant: Entrant;
  hasWon: boolean;
  onPick: (() => void) | null;
}) {
  const { id, model, standing, changes, evidence, findings, diff } = entrant;
  const card = cards.value.get(id);
  const total = (name: "added" | "removed") => changes.reduce((sum, change) => sum + change[name], 0);
  const figures = {
    Cost: spent(entrant),
    Time: duration(entrant.seconds),
    Cycles: entrant.cycle,
    Change: `${counted(changes.length, "file")}, +${total("added")} −${total("removed")}`,
  };
  return (
    <section class="entrant" aria-label={model}>
      <header>
        <h3>{model}</h3>
        {card && <StateBadge card={card} />}
        {hasWon && (
          <span class="badge good">
            <Trophy size={12} /> Won
          </span>
        )}
      </header>
      <dl>
        {Object.entries(figures).map(([name, figure]) => (
          <div key={name}>
            <dt class="hint">{name}</dt>
            <dd>{figure}</dd>
          </div>
        ))}
      </dl>
      <div class="row">
        {onPick && entrant.cycle > 0 && !card?.activity && (
          <button type="button" class={standing === "passed" ? "primary" : ""} onClick={onPick}>
            {standing === "passed" ? "Pick this one" : "Go on with this one"}
          </button>
        )}
        <button type="button" class="quiet" onClick={() => watchSession(id)}>
          <Activity size={14} /> Session
        </button>
      </div>
      <div class="stack tight">
        {entrant.reason && (
          <p class="notice">
            <WithCode text={entrant.reason} />
          </p>
        )}
        {evidence && <EvidenceView evidence={evidence} />}
        {findings.map(({ severity, text }) => (
          <p key={text} class="hint">
            <WithCode text={`Review, ${severity}: ${text}`} />
          </p>
        ))}
      </div>
      <div>
        {diff ? <Patch patch={diff} /> : <p class="hint">No change so far.</p>}
        {entrant.is_diff_cut && <p class="hint">The diff is cut short here.</p>}
      </div>
    </section>
  );
}
