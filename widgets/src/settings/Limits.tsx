import type { Status } from "../state/types";

const LIMITS = {
  ticket_cap_usd: "Dollars a ticket",
  day_cap_usd: "Dollars a day",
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
  return (
    <fieldset class="field">
      <legend>Limits</legend>
      <div class="row even">
        {Object.entries(LIMITS).map(([name, label]) => (
          <label key={name} class="field hint">
            {label}
            <input
              type="number"
              min={0}
              step="any"
              defaultValue={settings[name as keyof typeof LIMITS]}
              onChange={(event) => onChange({ [name]: Number(event.currentTarget.value) })}
            />
          </label>
        ))}
      </div>
    </fieldset>
  );
}
