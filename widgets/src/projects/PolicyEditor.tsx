import { ModelSelect } from "../settings/ModelSelect";
import { StageModels } from "../settings/StageModels";
import { Checkbox } from "../shared/Checkbox";
import { Select } from "../shared/Select";
import type { Policy } from "../state/review-types";

const OPENING: Record<Policy["open_pulls"], string> = {
  auto: "open by themselves",
  draft: "open as drafts",
  click: "open when I click",
};
const ON_GITHUB = {
  fix_ci: "Fix failed CI, twice at most",
  revise_on_review: "Revise as soon as someone with write access submits a review",
  ticket_on_failure: "Write a ticket when CI fails on the project's branch",
};

interface Props {
  policy: Policy;
  onGitHub: boolean;
  onChange: (policy: Policy) => void;
}

export function PolicyEditor({ policy, onGitHub, onChange }: Props) {
  const switches = {
    spec: "Tickets get a spec first",
    plan: "Tickets get a plan first",
    autopilot: "Auto-pilot: pass specs, plans and goals without asking",
    resolve_conflicts: "Resolve conflicts when the base branch moves",
    ...(onGitHub && ON_GITHUB),
  };
  return (
    <fieldset class="field">
      <legend>Gates, review and models</legend>
      {onGitHub && (
        <label class="row">
          Pull requests
          <Select
            value={policy.open_pulls}
            options={Object.entries(OPENING)}
            onChange={(open_pulls: Policy["open_pulls"]) => onChange({ ...policy, open_pulls })}
          />
        </label>
      )}
      {Object.entries(switches).map(([name, label]) => (
        <Checkbox
          key={name}
          checked={Boolean(policy[name as keyof Policy])}
          onChange={(checked) => onChange({ ...policy, [name]: checked })}
        >
          {label}
        </Checkbox>
      ))}
      <label class="choice">
        New work waits at
        <input
          type="number"
          min={1}
          max={1000}
          placeholder="any"
          style={{ width: 72 }}
          value={policy.most_open ?? ""}
          onInput={(event) => onChange({ ...policy, most_open: Number(event.currentTarget.value) || null })}
        />
        pull requests open or under way
      </label>
      <div class="row">
        Model
        <ModelSelect
          label="The project's model"
          none="The board's model"
          value={policy.model}
          onChange={(model) => onChange({ ...policy, model })}
        />
      </div>
      <StageModels
        chosen={policy.stage_models}
        onChange={(stage_models) => onChange({ ...policy, stage_models })}
      />
    </fieldset>
  );
}
