import { KeyRound, LoaderCircle } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { Setup, setupPending } from "../settings/Setup";
import { Nothing } from "../shared/Nothing";
import { canRun, isAdmin, locked, status } from "../state/board";
import { subscribe } from "../state/connection";
import { Unlock } from "./Unlock";

/** What comes before the board: the key, the wait for its cards, and the first set-up. */
export function Entrance({ children }: { children: ComponentChildren }) {
  if (locked.value) return <Unlock attempt={subscribe} />;
  if (!status.value)
    return (
      <main class="centred">
        <p class="loading" role="status">
          <LoaderCircle size={15} class="spin" /> Opening the board…
        </p>
      </main>
    );
  if (isAdmin.value && (!canRun.value || setupPending.value)) return <Setup />;
  if (canRun.value) return children;
  return (
    <Nothing Icon={KeyRound} title="This board is not set up yet">
      An admin must add an Anthropic API key. This page goes on by itself when they have.
    </Nothing>
  );
}
