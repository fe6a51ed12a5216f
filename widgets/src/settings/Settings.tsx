import { useEffect, useState } from "preact/hooks";
import { Dialog } from "../shared/Dialog";
import { Problem } from "../shared/Field";
import { useAction } from "../shared/hooks";
import { call, status } from "../state/board";
import { KeyField } from "./KeyField";
import { Limits } from "./Limits";

export function Settings() {
  const current = status.value;
  const [models, setModels] = useState<string[]>([]);
  const listing = useAction();
  const { error, run } = useAction();
  useEffect(() => {
    listing.run(async () => setModels(await call<string[]>("list_models")));
  }, [current?.keys.anthropic.ends_with]);
  if (!current) return null;
  const { model, allow_unsandboxed } = current.settings;
  const change = (changes: object) => run(() => call("edit_settings", { changes }));
  return (
    <Dialog title="Settings" label="Settings">
      <div class="stack">
        <KeyField service="anthropic" />
        <KeyField service="github" />
        <label class="field">
          <span>Model</span>
          <select
            value={model ?? ""}
            onChange={(event) => change({ model: event.currentTarget.value || null })}
          >
            <option value="">The Claude CLI's default</option>
            {[...new Set([...(model ? [model] : []), ...models])].map((id) => (
              <option key={id}>{id}</option>
            ))}
          </select>
        </label>
        <Problem text={listing.error} />
        <Limits settings={current.settings} onChange={change} />
        <div class="field">
          <span>Sandbox</span>
          <p class="hint">
            {current.sandbox_problem ??
              "On. The agent's commands, setup, checks and hooks cannot see your home directory or your keys."}
          </p>
          {current.sandbox_problem && (
            <label class="choice">
              <input
                type="checkbox"
                checked={allow_unsandboxed}
                onChange={(event) => change({ allow_unsandboxed: event.currentTarget.checked })}
              />
              Run commands without a sandbox. They can then read and change anything that I can.
            </label>
          )}
        </div>
        <Problem text={error} />
        <p class="hint">
          Keys and history are in <code>{current.data}</code>.
        </p>
      </div>
    </Dialog>
  );
}
