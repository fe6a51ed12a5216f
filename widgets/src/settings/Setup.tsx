import { signal } from "@preact/signals";
import { useLayoutEffect, useState } from "preact/hooks";
import { isOnThisMachine } from "../shared/address";
import { Problem } from "../shared/Field";
import { useAction } from "../shared/hooks";
import { Logo } from "../shared/Logo";
import { canRun, status } from "../state/board";
import { call } from "../state/connection";
import { open } from "../state/route";
import { CliLogin } from "./CliLogin";
import { KeyField } from "./KeyField";
import { ModelSelect } from "./ModelSelect";
import { Runtimes } from "./Runtimes";

/** Keeps the screen up after the first key is saved, so that the second can follow. */
export const setupPending = signal(false);

export function Setup() {
  useLayoutEffect(() => {
    setupPending.value = true;
    open(null);
  }, []);
  const leave = () => {
    setupPending.value = false;
  };
  return (
    <main class="centred">
      <div class="sheet">
        <Logo size={40} />
        <h1>Welcome to Felix</h1>
        <p class="lead">
          Write a ticket and drag it to In Progress. An agent makes the change, and Felix proves it with tests
          before it opens the pull request.
        </p>
        <KeyField service="anthropic" />
        <CliLogin />
        <OtherRuntime />
        <KeyField service="github" />
        <button type="button" class="primary" disabled={!canRun.value} onClick={leave}>
          Continue
        </button>
        <p class="hint">Keys stay on the board's machine, in a file that only its account can read.</p>
        {isOnThisMachine && <DemoOffer />}
      </div>
    </main>
  );
}

function OtherRuntime() {
  const [isOpen, setOpen] = useState(false);
  const { error, runInTurn } = useAction();
  return (
    <details class="other-runtime" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>Or use Codex, Aider or a local model</summary>
      {isOpen && (
        <div class="stack">
          <KeyField service="openai" />
          <Runtimes />
          <ModelSelect
            label="Model"
            none="Choose the model for your tickets"
            value={status.value?.settings.model}
            onChange={(model) => runInTurn(() => call("edit_settings", { changes: { model } }))}
          />
          <Problem text={error} />
        </div>
      )}
    </details>
  );
}

function DemoOffer() {
  const [url, setUrl] = useState<string | null>(null);
  const { busy, error, run } = useAction();
  const start = async () => {
    const demo = await call<{ url: string }>("start_demo");
    setUrl(demo.url);
    window.open(demo.url, "_blank", "noopener");
  };
  return (
    <div class="demo-offer">
      <div class="row">
        <span>No key yet? Watch the real pipeline run with a scripted model.</span>
        {url ? (
          <a class="button" href={url} target="_blank" rel="noreferrer">
            Open the demo
          </a>
        ) : (
          <button type="button" disabled={busy} onClick={() => run(start)}>
            {busy ? "Starting…" : "Try the demo"}
          </button>
        )}
      </div>
      <Problem text={error} />
    </div>
  );
}
