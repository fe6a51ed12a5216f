import { useState } from "preact/hooks";
import { Problem } from "../shared/Field";
import { counted } from "../shared/format";
import { WithCode } from "../shared/Markdown";
import { useFetched } from "../shared/useFetched";
import { status } from "../state/board";
import "./settings.css";

const NAMES = { claude: "Claude", codex: "Codex", aider: "Aider", ollama: "Ollama" };

interface Runtime {
  name: keyof typeof NAMES;
  is_chosen: boolean;
  problem: string | null;
  models: { model: string; context_tokens: number | null; problem: string | null }[];
}

export function Runtimes() {
  const [looks, setLooks] = useState(0);
  const { settings, keys } = status.value ?? {};
  const { value, error } = useFetched<Runtime[]>(
    "list_runtimes",
    {},
    JSON.stringify([looks, settings, keys]),
  );
  return (
    <section class="field runtimes" aria-label="Runtimes">
      <div class="row">
        <span>Runtimes</span>
        <button type="button" class="link" onClick={() => setLooks(looks + 1)}>
          Check again
        </button>
      </div>
      {!value && !error && <p class="hint">Checking…</p>}
      <Problem text={error} />
      <dl>
        {value?.map((runtime) => (
          <Row key={runtime.name} runtime={runtime} />
        ))}
      </dl>
    </section>
  );
}

function Row({ runtime: { name, is_chosen, problem, models } }: { runtime: Runtime }) {
  const [tone, state] = !problem ? ["good", "Ready"] : is_chosen ? ["bad", "Not ready"] : ["", "Not set up"];
  return (
    <div>
      <dt>
        {NAMES[name]} <span class={`badge ${tone}`}>{state}</span>
      </dt>
      <dd class="hint">
        {problem && <WithCode text={problem} />}
        {!problem && name === "aider" && (
          <WithCode text="Choose `aider`, or name one like `aider:openai/NAME`." />
        )}
        {!problem && (name === "claude" || name === "codex") && counted(models.length, "model")}
        {!problem && name === "ollama" && !models.length && (
          <WithCode text="It has no models. Run `ollama pull NAME`." />
        )}
        {name === "ollama" &&
          models.map(({ model, context_tokens, problem }) => (
            <p key={model}>
              <code>{model}</code>{" "}
              {problem ? (
                <WithCode text={problem} />
              ) : (
                context_tokens && `up to ${counted(context_tokens, "token")}`
              )}
            </p>
          ))}
      </dd>
    </div>
  );
}
