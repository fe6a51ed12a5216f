import { useState } from "preact/hooks";
import { ModelSelect } from "../settings/ModelSelect";
import { Checkbox } from "../shared/Checkbox";
import type { Choices } from "../state/planning-types";
import "./race.css";

const LANES = [0, 1, 2];

export function RaceChoice({
  chosen,
  onChange,
}: {
  chosen: Choices;
  onChange: (changes: Partial<Choices>) => void;
}) {
  // One model is no race, so it waits here for the second.
  const [lone, setLone] = useState<string[]>([]);
  const models = chosen.race?.length ? chosen.race : lone;
  const set = (lane: number, model: string | null) => {
    const all = LANES.flatMap((each) => (each === lane ? model : models[each]) || []);
    setLone(all.length === 1 ? all : []);
    if (all.length > 1 || chosen.race?.length) onChange({ race: all.length > 1 ? all : [] });
  };
  return (
    <details open={models.length > 0 || undefined}>
      <summary>Best of several</summary>
      <div class="race-choice">
        {LANES.map((lane) => (
          <ModelSelect
            key={lane}
            label={`Model ${lane + 1} in the race`}
            none="None"
            value={models[lane]}
            onChange={(model) => set(lane, model)}
          />
        ))}
      </div>
      <Checkbox checked={chosen.takes_cheapest} onChange={(checked) => onChange({ takes_cheapest: checked })}>
        Take the cheapest that passes review, without asking
      </Checkbox>
      <p class="hint">
        {models.length === 1
          ? "Choose a second model, or there is no race."
          : "Two or three models implement it against the same tests. They share the ticket's cap."}
      </p>
    </details>
  );
}
