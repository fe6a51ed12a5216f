import { Problem } from "../shared/Field";
import { useAction } from "../shared/hooks";
import { call } from "../state/connection";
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

export function Limits({ settings }: { settings: Status["settings"] }) {
  const { error, runInTurn } = useAction();
  // Not at each key: on the way to 25, a cap of 2 would stop runs.
  const save = (name: string, label: string, input: HTMLInputElement) => {
    const [kept, typed] = [input.defaultValue, input.value];
    if (typed === kept) return;
    input.defaultValue = typed;
    runInTurn(() =>
      call("edit_settings", { changes: { [name]: Number(typed) } }).catch((refusal) => {
        input.value = input.defaultValue = kept;
        throw new Error(
          `${label} stays at ${kept}. ${refusal.message.replace(`changes.${name}: Input`, "It")}`,
        );
      }),
    );
  };
  return (
    <fieldset class="field">
      <legend>Limits</legend>
      <Problem text={error} />
      <div class="limits">
        {Object.entries(LIMITS).map(([name, label]) => (
          <label key={name} class="field hint">
            {label}
            <input
              type="number"
              min={0}
              step="any"
              defaultValue={settings[name as keyof typeof LIMITS]}
              onBlur={(event) => save(name, label, event.currentTarget)}
              onKeyDown={(event) => event.key === "Enter" && save(name, label, event.currentTarget)}
            />
          </label>
        ))}
      </div>
    </fieldset>
  );
}
