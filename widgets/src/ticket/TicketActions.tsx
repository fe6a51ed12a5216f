import { Archive, Play, Trash2 } from "lucide-preact";
import { RunControls } from "../board/RunControls";
import { archive, remove } from "../organising/changes";
import { NextStep } from "../review/NextStep";
import { Problem } from "../shared/Field";
import { useAction } from "../shared/hooks";
import { call } from "../state/connection";
import { moveAll } from "../state/moves";
import { COLUMNS, type ColumnId, type Ticket } from "../state/types";

export function TicketActions({ ticket }: { ticket: Ticket }) {
  const { id, column } = ticket;
  const { error, run } = useAction();
  const act = (command: string, args: object = {}) => run(() => call(command, { id, ...args }));
  return (
    <>
      <div class="row actions">
        <select
          aria-label="Column"
          value={column}
          onChange={({ currentTarget }) => {
            moveAll([ticket], currentTarget.value as ColumnId);
            currentTarget.value = column;
          }}
        >
          {Object.entries(COLUMNS).map(([value, name]) => (
            <option key={value} value={value}>
              {name}
            </option>
          ))}
        </select>
        {(column === "backlog" || column === "todo") && (
          <button type="button" class="primary" onClick={() => act("move_ticket", { column: "in_progress" })}>
            <Play size={13} /> {ticket.stage ? "Resume" : "Start"}
          </button>
        )}
        <RunControls card={ticket} withLabels />
        <NextStep card={ticket} />
        {ticket.revising && ticket.activity !== "running" && !ticket.blocked_reason && (
          <button type="button" onClick={() => act("drop_revision")}>
            Drop this revision
          </button>
        )}
        {ticket.proof === "stale" && ticket.review?.state !== "merged" && (
          <button type="button" class="primary" onClick={() => act("move_ticket", { column: "in_progress" })}>
            <Play size={13} /> Run again
          </button>
        )}
        {ticket.run_id && !ticket.activity && !ticket.blocked_reason && (
          <button type="button" class="quiet" onClick={() => act("restart_ticket")}>
            Start over
          </button>
        )}
        <span class="last" />
        {column !== "done" && (
          <button type="button" class="quiet danger" onClick={() => act("cancel_ticket")}>
            Cancel ticket
          </button>
        )}
        {!ticket.activity && (
          <button
            type="button"
            class="icon"
            aria-label="Archive"
            title="Archive"
            onClick={() => archive([ticket])}
          >
            <Archive size={15} />
          </button>
        )}
        <button
          type="button"
          class="icon danger"
          aria-label="Delete"
          title="Delete"
          onClick={() => remove([ticket])}
        >
          <Trash2 size={15} />
        </button>
      </div>
      <Problem text={error} />
    </>
  );
}
