import { computed } from "@preact/signals";
import { CardList } from "../board/Column";
import { columns } from "../state/moves";
import type { Card } from "../state/types";

const PHASES = {
  idea: "Idea",
  speccing: "Speccing",
  spec_ready: "Spec ready",
  planning: "Planning",
  plan_review: "Plan review",
  building: "Building",
  reviewing: "Reviewing",
  done: "Done",
};
type Phase = keyof typeof PHASES;

/** A blocked or stopped card stays where its run stands. */
function phaseOf({ column, stage, activity, purpose, review, spec, plan }: Card): Phase {
  const isGated = activity === "approval";
  if (column === "done") return "done";
  if (review || stage === "review" || stage === "learn" || stage === "publish") return "reviewing";
  if (!stage) return "idea";
  if (stage === "plan" || purpose !== "build") return isGated ? "plan_review" : "planning";
  if (stage === "spec") return isGated ? "spec_ready" : "speccing";
  if (stage === "prepare" || stage === "join" || stage === "explore")
    return spec ? "speccing" : plan ? "planning" : "building";
  return "building";
}

export const phases = computed(() => {
  const byPhase = Map.groupBy(Object.values(columns.value).flat(), phaseOf);
  return (Object.keys(PHASES) as Phase[]).map((phase) => byPhase.get(phase) ?? []);
});

export function PipelineView() {
  return (
    <main class="board pipeline">
      {(Object.keys(PHASES) as Phase[]).map((phase, index) => (
        <section key={phase} class={`column ${phase}`} aria-label={PHASES[phase]}>
          <header>
            <i class="dot" />
            <h2>{PHASES[phase]}</h2>
            <span class="count">{phases.value[index]?.length.toLocaleString()}</span>
          </header>
          <CardList cards={phases.value[index] ?? []} whenEmpty="None" />
        </section>
      ))}
    </main>
  );
}
