import { RaceChoice } from "../race/RaceChoice";
import { ModelSelect, StageModels } from "../settings/ModelSelect";
import { projects } from "../state/board";
import type { Choices as Chosen } from "../state/planning-types";
import "./planning.css";

export const UNCHOSEN: Chosen = {
  spec: null,
  plan: null,
  autopilot: null,
  model: null,
  stage_models: {},
  race: [],
  takes_cheapest: false,
};

const GATES = {
  spec: ["Spec first", "You approve what it will do, and its criteria"],
  plan: ["Plan first", "You approve how it will do it"],
  autopilot: ["Auto-pilot", "It passes these by itself"],
} as const;

interface Props {
  project: string | undefined;
  chosen: Chosen;
  hasCriteria: boolean;
  canRace?: boolean;
  onChange: (changes: Partial<Chosen>) => void;
}

export function Choices({ project, chosen, hasCriteria, canRace = true, onChange }: Props) {
  const policy = projects.value.find(({ name }) => name === project)?.policy;
  const usual = { spec: policy?.spec || !hasCriteria, plan: policy?.plan, autopilot: policy?.autopilot };
  return (
    <div class="choices">
      <div class="row">
        {(Object.keys(GATES) as (keyof typeof GATES)[]).map((name) => (
          <label key={name} class="choice" title={GATES[name][1]}>
            <input
              type="checkbox"
              checked={chosen[name] ?? usual[name]}
              onChange={(event) => onChange({ [name]: event.currentTarget.checked })}
            />
            {GATES[name][0]}
          </label>
        ))}
        <ModelSelect
          label="Model"
          none={policy?.model ? "The project's model" : "The board's model"}
          value={chosen.model}
          onChange={(model) => onChange({ model })}
        />
      </div>
      <StageModels chosen={chosen.stage_models} onChange={(models) => onChange({ stage_models: models })} />
      {canRace && <RaceChoice chosen={chosen} onChange={onChange} />}
    </div>
  );
}
