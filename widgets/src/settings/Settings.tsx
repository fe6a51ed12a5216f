import { Checkbox } from "../shared/Checkbox";
import { Dialog } from "../shared/Dialog";
import { Problem } from "../shared/Field";
import { useAction } from "../shared/hooks";
import { status } from "../state/board";
import { call } from "../state/connection";
import { CliLogin } from "./CliLogin";
import { KeyField } from "./KeyField";
import { Limits } from "./Limits";
import { ModelSelect } from "./ModelSelect";
import { Runtimes } from "./Runtimes";
import { StageModels } from "./StageModels";

export function Settings() {
  const current = status.value;
  const { error, runInTurn } = useAction();
  if (!current) return null;
  const { model, stage_models, stronger_model, allow_unsandboxed } = current.settings;
  const change = (changes: object) => runInTurn(() => call("edit_settings", { changes }));
  return (
    <Dialog title="Settings" label="Settings">
      <div class="stack">
        <KeyField service="anthropic" />
        <CliLogin />
        <KeyField service="openai" />
        <KeyField service="github" />
        <Runtimes />
        <div class="row even">
          <div class="field">
            <span>Model</span>
            <ModelSelect
              label="Model"
              none="The Claude CLI's default"
              value={model}
              onChange={(model) => change({ model })}
            />
          </div>
          <div class="field">
            <span>After a failed cycle</span>
            <ModelSelect
              label="Stronger model"
              none="The same model"
              value={stronger_model}
              onChange={(model) => change({ stronger_model: model })}
            />
          </div>
        </div>
        <StageModels chosen={stage_models} onChange={(models) => change({ stage_models: models })} />
        <Limits settings={current.settings} />
        <KeyField service="notify" />
        <Problem text={current.notify_problem} />
        <div class="field">
          <span>Sandbox</span>
          <p class="hint">
            {current.sandbox_problem ??
              "On. The agent's commands, setup, checks and hooks cannot see your home directory or your keys."}
          </p>
          {current.sandbox_problem && (
            <Checkbox
              checked={allow_unsandboxed}
              onChange={(checked) => change({ allow_unsandboxed: checked })}
            >
              Run commands without a sandbox. They can then read and change anything that I can.
            </Checkbox>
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
