import { useState } from "preact/hooks";
import { Problem } from "../shared/Field";
import { useAction } from "../shared/hooks";
import { call } from "../state/connection";
import type { Ticket } from "../state/types";
import { After } from "./After";
import { Choices } from "./Choices";

export function HowItRuns({ ticket }: { ticket: Ticket }) {
  const { id, project } = ticket;
  const { error, run, runInTurn } = useAction();
  const [wanted, setWanted] = useState<number[] | null>(null);
  const depend = (after: number[], start_over = false) =>
    run(async () => {
      setWanted(after);
      await call("set_dependencies", { id, after, start_over });
      setWanted(null);
    });
  return (
    <section>
      <h3>How it runs</h3>
      <Choices
        project={project}
        chosen={ticket}
        hasCriteria={ticket.criteria.length > 0}
        canRace={!ticket.cycle && !ticket.review}
        onChange={(changes) => runInTurn(() => call("choose_for_ticket", { id, changes }))}
      />
      <After own={id} project={project} after={ticket.after} onChange={depend} />
      {ticket.chain && (
        <p class="hint">
          In the chain “{ticket.chain}”{ticket.follows && `, after #${ticket.follows}`}.
        </p>
      )}
      <Problem text={error} />
      {error && wanted && ticket.branch && ticket.activity !== "running" && (
        <button type="button" onClick={() => depend(wanted, true)}>
          Change it, and start over
        </button>
      )}
    </section>
  );
}
