import { CirclePause, ShieldOff, Unplug } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { clock } from "../shared/format";
import { cards, giveUp, ping, status } from "../state/board";
import { open } from "../state/route";

const PING_INTERVAL_MS = 1500;

export function Banners({ isServed }: { isServed: boolean }) {
  const { sandbox_problem: problem, settings, queue_paused_until: pausedUntil } = status.value ?? {};
  const waiting = [...cards.value.values()].find((card) => card.paused_until === pausedUntil);
  return (
    <>
      {useIsLost(isServed) && (
        <p class="banner bad" role="alert">
          <Unplug size={15} />
          <span>Felix is not answering, so this page may be out of date. It reloads when Felix is back.</span>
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
          <button type="button" onClick={() => open({ name: "settings" })}>
            Change
          </button>
        </p>
      )}
    </>
  );
}

function useIsLost(isServed: boolean): boolean {
  const [isLost, setLost] = useState(false);
  useEffect(() => {
    if (!isServed) return; // An editor's page is not ours to reload.
    let missed = 0;
    let wasDown = false;
    const timer = setInterval(async () => {
      missed++;
      ping().then(
        () => {
          missed = 0;
          setLost(false);
        },
        () => {},
      );
      if (missed <= 1) return;
      const isUp = await fetch("health").then(
        (response) => response.ok,
        () => false,
      );
      // A server that is up and long silent has dropped this page's session.
      if (isUp && (wasDown || missed > 10)) location.reload();
      wasDown ||= !isUp;
      setLost(wasDown || missed > 4);
      if (wasDown) giveUp();
    }, PING_INTERVAL_MS);
    return () => clearInterval(timer);
  }, []);
  return isLost;
}
