import { ModelSelect } from "../settings/ModelSelect";
import { Checkbox } from "../shared/Checkbox";
import { Field, Problem } from "../shared/Field";
import { useAction, useDraft } from "../shared/hooks";
import { projects } from "../state/board";
import { call } from "../state/connection";
import { open } from "../state/route";

export function GoalForm({ project, suggests }: { project: string; suggests: boolean }) {
  const blank = { text: "", autopilot: null as boolean | null, model: null as string | null };
  const { draft, change, discard } = useDraft(suggests ? "suggest" : "goal", blank);
  const { text, model } = draft;
  const autopilot =
    draft.autopilot ?? Boolean(projects.value.find(({ name }) => name === project)?.policy.autopilot);
  const { busy, error, submit } = useAction();
  const start = async () => {
    const [command, given] = suggests
      ? ["suggest_tickets", { focus: text }]
      : ["add_goal", { goal: text, autopilot: draft.autopilot }];
    const { id } = await call<{ id: number }>(command, { project, model, ...given });
    discard();
    open({ name: "ticket", id });
  };
  return (
    <form class="stack" onSubmit={submit(start)}>
      <Field
        label={suggests ? "What to look for" : "Goal"}
        placeholder={
          suggests ? "Anything, if you leave this empty" : "What you want to have, in a sentence or a page"
        }
        hint={
          suggests
            ? "An agent reads the code and proposes improvements. You choose which become tickets."
            : "An agent reads the code and proposes tickets, with criteria and dependencies. You edit and accept them."
        }
        value={text}
        onChange={(text) => change({ text })}
        rows={6}
      />
      {!suggests && (
        <Checkbox checked={autopilot} onChange={(checked) => change({ autopilot: checked })}>
          Auto-pilot: accept the tickets and run them all, without asking me
        </Checkbox>
      )}
      <Problem text={error} />
      <footer>
        <span class="apart">
          <ModelSelect
            label="Model"
            none="The board's model"
            value={model}
            onChange={(model) => change({ model })}
          />
        </span>
        <button type="submit" class="primary" disabled={busy}>
          {suggests ? "Suggest improvements" : "Split into tickets"}
        </button>
      </footer>
    </form>
  );
}
