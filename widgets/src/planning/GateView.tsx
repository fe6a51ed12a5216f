import { Hand } from "lucide-preact";
import { useState } from "preact/hooks";
import { Patch } from "../sessions/Output";
import { Composer } from "../shared/Composer";
import { Field, Problem } from "../shared/Field";
import { lines } from "../shared/format";
import { useAction, useDraft } from "../shared/hooks";
import { Markdown } from "../shared/Markdown";
import { isMember } from "../state/board";
import { call } from "../state/connection";
import type { Version } from "../state/planning-types";
import { useTyping } from "../state/selection";
import type { Ticket } from "../state/types";
import { Proposals } from "./Proposals";
import "./planning.css";

export function GateView({ ticket }: { ticket: Ticket }) {
  const { id, stage, gate } = ticket;
  const latest = gate?.at(-1);
  if (!gate || !latest) return null;
  const isGoal = ticket.purpose !== "build";
  const Draft = isGoal ? Proposals : Document;
  return (
    <section class="gate" aria-label="Needs approval">
      <h3>
        <Hand size={15} /> {isGoal ? "These tickets need" : `This ${stage} needs`} your approval
        {gate.length > 1 && <span class="badge">Version {gate.length}</span>}
      </h3>
      {latest.changes !== null && (
        <details open>
          <summary>What changed{latest.feedback && `, after you said: ${latest.feedback}`}</summary>
          {latest.changes ? <Patch patch={latest.changes} /> : <p class="hint">Nothing.</p>}
        </details>
      )}
      <fieldset class="bare" disabled={!isMember.value}>
        <Draft key={gate.length} ticket={ticket} version={latest} number={gate.length} />
      </fieldset>
      <Composer
        name={`feedback-${id}`}
        label="What should be different?"
        action="Send back"
        onSend={(reply) => call("resume_ticket", { id, reply })}
      />
    </section>
  );
}

function Document({
  ticket: { id, stage, run_id },
  version,
  number,
}: {
  ticket: Ticket;
  version: Version;
  number: number;
}) {
  const given = { text: version.text, criteria: version.criteria.join("\n") };
  const { draft, change, discard } = useDraft(`gate-${run_id}-${stage}-${number}`, given);
  const [isEditing, setEditing] = useState(draft.text !== given.text || draft.criteria !== given.criteria);
  const { busy, error, run } = useAction();
  useTyping(isEditing);
  const approve = async () => {
    const criteria = draft.criteria === given.criteria ? null : lines(draft.criteria);
    await call("approve_ticket", { id, version: number, text: draft.text, criteria });
    discard();
  };
  return (
    <>
      {isEditing ? (
        <>
          <Field label={`The ${stage}`} value={draft.text} onChange={(text) => change({ text })} rows={12} />
          {stage === "spec" && (
            <Field
              label="Acceptance criteria"
              value={draft.criteria}
              onChange={(criteria) => change({ criteria })}
              rows={4}
            />
          )}
        </>
      ) : (
        <div class="document">
          <Markdown text={version.document} />
        </div>
      )}
      <Problem text={error} />
      <div class="row">
        <button type="button" class="primary" disabled={busy} onClick={() => run(approve)}>
          {isEditing ? "Approve with my edits" : "Approve"}
        </button>
        <button
          type="button"
          onClick={() => {
            discard();
            setEditing(!isEditing);
          }}
        >
          {isEditing ? "Discard my edits" : `Edit the ${stage}`}
        </button>
      </div>
    </>
  );
}
