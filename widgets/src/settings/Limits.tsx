import type { Status } from "../state/types";
import "./settings.css";

const LIMITS = {
  ticket_cap_usd: "Dollars a ticket",
  day_cap_usd: "Dollars a day",
  ticket_cap_tokens: "Unpriced tokens a ticket",
  day_cap_tokens: "Unpriced tokens a day",
  least_context_tokens: "Least local context",
  command_seconds: "Seconds a command",
  silence_seconds: "Seconds of silence",
} as const;

export function Limits({
  settings,
  onChange,
}: {
  settings: Status["settings"];
  onChange: (changes: object) => void;
}) {
  // Not at each key: on the way to 25, a cap of 2 would stop runs.
  const save = (name: string, input: HTMLInputElement) => {
    if (input.value === input.defaultValue) return;
    input.defaultValue = input.value;
    onChange({ [name]: Number(input.value) });
  };
  return (
    <fieldset class="field">
      <legend>Limits</legend>
      <div class="limits">
        {Object.entries(LIMITS).map(([name, label]) => (
          <label key={name} class="field hint">
            {label}
            <input
              type="number"
              min={0}
              step="any"
              defaultValue={settings[name as keyof typeof LIMITS]}
              onBlur={(event) => save(name, event.currentTarget)}
              onKeyDown={(event) => event.key === "Enter" && save(name, event.currentTarget)}
            />
          </label>
        ))}
      </div>
    </fieldset>
  );
}
