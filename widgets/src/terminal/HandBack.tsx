import { Undo2 } from "lucide-preact";
import { Problem } from "../shared/Field";
import { useAction, useDraft } from "../shared/hooks";
import { isMember, me } from "../state/board";
import { call } from "../state/connection";
import type { Card } from "../state/types";
import "./terminal.css";

export function HandBack({ card: { id, taken_by } }: { card: Card }) {
  const { draft, change, discard } = useDraft(`hand-back-${id}`, { note: "" });
  const { busy, error, submit } = useAction();
  if (!taken_by || !isMember.value) return null;
  return (
    <form class="hand-back" onSubmit={submit(() => call("hand_back", { id, ...draft }).then(discard))}>
      <input
        type="text"
        aria-label="A note for the agent"
        placeholder="A note for the agent. It is told which files changed."
        value={draft.note}
        onInput={(event) => change({ note: event.currentTarget.value })}
      />
      <button type="submit" class="primary" disabled={busy}>
        <Undo2 size={14} /> {taken_by === me.value?.name ? "Hand back" : `Hand back for ${taken_by}`}
      </button>
      <Problem text={error} />
    </form>
  );
}
