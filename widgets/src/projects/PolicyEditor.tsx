import type { Policy } from "../state/review-types";

const OPENING: Record<Policy["open_pulls"], string> = {
  auto: "open by themselves",
  draft: "open as drafts",
  click: "open when I click",
};
const ON_GITHUB = {
  fix_ci: "Fix failed CI, twice at most",
  revise_on_review: "Revise as soon as someone with write access submits a review",
};

interface Props {
  policy: Policy;
  onGitHub: boolean;
  onChange: (policy: Policy) => void;
}

export function PolicyEditor({ policy, onGitHub, onChange }: Props) {
  const switches = {
    resolve_conflicts: "Resolve conflicts when the base branch moves",
    ...(onGitHub && ON_GITHUB),
  };
  return (
    <fieldset class="field">
      <legend>Review</legend>
      {onGitHub && (
        <label class="row">
          Pull requests
          <select
            value={policy.open_pulls}
            onChange={(event) =>
              onChange({ ...policy, open_pulls: event.currentTarget.value as Policy["open_pulls"] })
            }
          >
            {Object.entries(OPENING).map(([value, name]) => (
              <option key={value} value={value}>
                {name}
              </option>
            ))}
          </select>
        </label>
      )}
      {Object.entries(switches).map(([name, label]) => (
        <label key={name} class="choice">
          <input
            type="checkbox"
            checked={Boolean(policy[name as keyof Policy])}
            onChange={(event) => onChange({ ...policy, [name]: event.currentTarget.checked })}
          />
          {label}
        </label>
      ))}
    </fieldset>
  );
}
