import { stageName } from "../shared/format";
import { ModelSelect } from "./ModelSelect";

const STAGES = ["explore", "spec", "plan", "write-tests", "implement", "review", "revise", "learn"];

export function StageModels({
  chosen,
  onChange,
}: {
  chosen: Record<string, string>;
  onChange: (chosen: Record<string, string>) => void;
}) {
  const set = (stage: string, model: string | null) =>
    onChange(
      Object.fromEntries(Object.entries({ ...chosen, [stage]: model ?? "" }).filter(([, name]) => name)),
    );
  return (
    <details open={Object.keys(chosen).length > 0 || undefined}>
      <summary>A model for each stage</summary>
      <div class="stage-models">
        {STAGES.map((stage) => (
          <div key={stage} class="field hint">
            {stageName(stage)}
            <ModelSelect
              label={`Model for ${stage}`}
              none="The same"
              value={chosen[stage]}
              onChange={(model) => set(stage, model)}
            />
          </div>
        ))}
      </div>
    </details>
  );
}
