import { CirclePause, ShieldOff, Unplug } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { clock } from "../shared/format";
import { cards, isAdmin, status } from "../state/board";
import { ping, revive } from "../state/connection";
import { open } from "../state/route";
import { Locked } from "../state/transport";

const PING_INTERVAL_MS = 1500;
const HIDDEN_INTERVAL_MS = 15_000;

export function Banners({ isServed }: { isServed: boolean }) {
  const { sandbox_problem: problem, settings, queue_paused_until: pausedUntil } = status.value ?? {};
  const waiting = pausedUntil && [...cards.value.values()].find((card) => card.paused_until === pausedUntil);
  return (
    <>
      {useIsLost(isServed) && (
        <p class="banner bad" role="alert">
          <Unplug size={15} />
          <span>Felix is not answering, so this page may be out of date. It reconnects by itself.</span>
        </p>
      )}
      {pausedUntil && waiting && (
        <p class="banner warn">
          <CirclePause size={15} />
          <span>
            {waiting.pause_reason} The queue is paused until {clock(pausedUntil)}, and goes on by itself.
          </span>
        </p>
      )}
      {problem && (
        <p class="banner bad">
          <ShieldOff size={15} />
          <span>
            {settings?.allow_unsandboxed
              ? "No sandbox: the agent's commands can read and change anything that you can."
              : `Tickets cannot run without a sandbox. ${problem}`}
          </span>
          {isAdmin.value && (
            <button type="button" onClick={() => open({ name: "settings" })}>
              Change
            </button>
          )}
        </p>
      )}
    </>
  );
}

function useIsLost(isServed: boolean): boolean {
  const [isLost, setLost] = useState(false);
  useEffect(() => {
    if (!isServed) return; // An editor's page is not ours to reload.
    let [missed, askedAt] = [0, 0];
    const answered = () => {
      missed = 0;
      setLost(false);
    };
    const timer = setInterval(() => {
      if (document.hidden && !missed && Date.now() < askedAt + HIDDEN_INTERVAL_MS) return;
      askedAt = Date.now();
      missed++;
      ping().then(answered, (error) => (error instanceof Locked ? answered() : setLost(true)));
      if (missed > 4) setLost(true);
      if (missed > 1) revive(missed);
    }, PING_INTERVAL_MS);
    return () => clearInterval(timer);
  }, []);
  return isLost;
}
