import { CircleCheck } from "lucide-preact";
import { useId, useState } from "preact/hooks";
import { Problem } from "../shared/Field";
import { useAction } from "../shared/hooks";
import { useFetched } from "../shared/useFetched";
import { status } from "../state/board";
import { call } from "../state/connection";
import type { Service, Status } from "../state/types";

const SERVICES = {
  anthropic: {
    label: "Anthropic API key",
    placeholder: "sk-ant-…",
    variable: "ANTHROPIC_API_KEY",
    hint: "Runs are billed to this key. Make one in the Anthropic Console.",
  },
  openai: {
    label: "OpenAI API key",
    placeholder: "sk-…",
    variable: "OPENAI_API_KEY",
    hint: "Optional. For Codex, and for Aider with OpenAI's models.",
  },
  github: {
    label: "GitHub token",
    placeholder: "github_pat_… or ghp_…",
    variable: "GITHUB_TOKEN",
    hint: "It needs write access to Contents and Pull requests, or the repo scope. A local project needs none.",
  },
  notify: {
    label: "Notifications",
    placeholder: "https://hooks.slack.com/…, ntfy://topic or any webhook",
    variable: "FELIX_NOTIFY",
    hint: "Optional. Felix writes there when a ticket needs someone. Saving sends a test message.",
  },
};

export function KeyField({ service }: { service: Service }) {
  const { label, placeholder, variable, hint } = SERVICES[service];
  const current = (useFetched<Status>("status", {}, status.value).value ?? status.value)?.keys[service];
  const [key, setKey] = useState("");
  const { busy, error, run, submit } = useAction();
  const id = useId();
  const save = async () => {
    await call("set_key", { service, key });
    setKey("");
  };
  return (
    <form class="field" aria-label={`Set the ${service} key`} onSubmit={submit(save)}>
      <label for={id}>{label}</label>
      <div class="row">
        <input
          id={id}
          type="password"
          class="mono"
          autocomplete="off"
          placeholder={current?.source ? "Paste another to replace it" : placeholder}
          value={key}
          onInput={(event) => setKey(event.currentTarget.value)}
        />
        <button type="submit" disabled={busy || !key.trim()}>
          {busy ? "Checking…" : "Check and save"}
        </button>
      </div>
      <Problem text={error} />
      {current?.source ? (
        <p class="hint in-use">
          <CircleCheck size={14} />
          <span>
            Using{" "}
            {current.source === "settings"
              ? `the saved ${service === "notify" ? "address" : "key"}`
              : variable}
            {current.ends_with && `, ending ${current.ends_with}`}
            {current.overrides_environment && `, and not the one in ${variable}`}.
          </span>
          {current.source === "settings" && (
            <button type="button" class="link" onClick={() => run(() => call("forget_key", { service }))}>
              Forget it
            </button>
          )}
        </p>
      ) : (
        <p class="hint">{hint}</p>
      )}
    </form>
  );
}
