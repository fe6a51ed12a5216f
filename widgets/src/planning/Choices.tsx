import { RaceChoice } from "../race/RaceChoice";
import { ModelSelect } from "../settings/ModelSelect";
import { StageModels } from "../settings/StageModels";
import { Checkbox } from "../shared/Checkbox";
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
          <Checkbox
            key={name}
            title={GATES[name][1]}
            checked={chosen[name] ?? usual[name]}
            onChange={(checked) => onChange({ [name]: checked })}
          >
            {GATES[name][0]}
          </Checkbox>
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
