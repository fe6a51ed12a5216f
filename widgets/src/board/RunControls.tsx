import { Pause, Play, Square } from "lucide-preact";
import { toastProblem } from "../app/Toasts";
import { isMember } from "../state/board";
import { call } from "../state/connection";
import type { Card } from "../state/types";

/** Pause, resume and stop, for a card that is In Progress or In Review. */
export function RunControls({ card, withLabels }: { card: Card; withLabels?: boolean }) {
  if (!card.activity || card.taken_by || card.entry || !isMember.value) return null;
  const controls = [
    card.activity === "paused" || (card.activity === "waiting" && card.stage !== "race")
      ? {
          Icon: Play,
          label: card.activity === "paused" ? "Resume" : "Start anyway",
          command: "resume_ticket",
          args: {},
        }
      : { Icon: Pause, label: "Pause", command: "pause_ticket", args: {} },
    { Icon: Square, label: "Stop", command: "move_ticket", args: { column: "todo" } },
  ];
  const onlyStops = card.activity === "approval" || (!card.branch && card.waits_for.length > 0);
  return (
    <span class="run-controls">
      {controls.slice(onlyStops ? 1 : 0).map(({ Icon, label, command, args }) => (
        <button
          key={label}
          type="button"
          class={withLabels ? "" : "icon"}
          aria-label={label}
          title={label === "Stop" ? "Stop, and move to To Do" : label}
          onClick={() => call(command, { id: card.id, ...args }).catch(toastProblem)}
        >
          <Icon size={11} fill="currentColor" /> {withLabels && label}
        </button>
      ))}
    </span>
  );
}
