import { Problem } from "../shared/Field";
import { useAction } from "../shared/hooks";
import { status } from "../state/board";
import { call } from "../state/connection";

export function CliLogin() {
  const { busy, error, run } = useAction();
  const isUsed = Boolean(status.value?.settings.use_cli_login);
  return (
    <div class="field">
      <label class="choice">
        <input
          type="checkbox"
          checked={isUsed}
          disabled={busy}
          onClick={(event) => {
            event.preventDefault();
            run(() => call("edit_settings", { changes: { use_cli_login: !isUsed } }));
          }}
        />
        Run on my own sign-in to the Claude CLI, in place of a key
      </label>
      {isUsed && (
        <p class="hint">
          No key is billed. Felix does not read your tokens. Check that{" "}
          <a href="https://code.claude.com/docs/en/legal-and-compliance" target="_blank" rel="noreferrer">
            Anthropic's terms
          </a>{" "}
          allow this use of your plan.
        </p>
      )}
      <Problem text={error} />
    </div>
  );
}
