import { Problem } from "../shared/Field";
import { useAction } from "../shared/hooks";
import { useFetched } from "../shared/useFetched";
import { call } from "../state/connection";
import { open } from "../state/route";

type Command = { name: string; is_stage: boolean; mode: string; description: string };

/** Mounted only when it is opened, because it fetches the repository. */
export function RepositoryFiles({ project: name }: { project: string }) {
  const { value: commands, error: problem } = useFetched<Command[]>("list_commands", { name });
  const { error, run } = useAction();
  const share = () => run(() => call("edit_project", { name, use_shared: true }).then(() => open(null)));
  return (
    <div class="stack tight">
      {commands?.length === 0 && (
        <p class="hint">
          There are no commands in <code>.felix/commands/</code>.
        </p>
      )}
      {commands?.map((each) => (
        <p key={each.name}>
          <code>/{each.name}</code>{" "}
          {each.is_stage ? `${each.mode}s that stage's prompt.` : "is a slash command."} {each.description}
        </p>
      ))}
      <Problem text={problem ?? error} />
      <p class="hint">
        What you change above wins over <code>.felix/config.toml</code>.{" "}
        <button type="button" class="link" onClick={share}>
          Let that file decide again
        </button>
      </p>
    </div>
  );
}
