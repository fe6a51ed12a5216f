import { useEffect, useRef, useState } from "preact/hooks";
import { Unlock } from "../app/Unlock";
import { takeKeyFromAddress } from "../state/key";
import { Locked, type Transport } from "../state/transport";

const PING_INTERVAL_MS = 5000;

/** Has a transport of its own, because another widget on the page may hold the shared one. */
export function Gate({ transport, onOpen }: { transport: Transport; onOpen: () => void }) {
  const [isLocked, setLocked] = useState(false);
  const wasOpen = useRef(false);
  const attempt = async () => {
    await takeKeyFromAddress((code) => transport.call("redeem", { code }));
    try {
      await transport.subscribe(() => {});
    } catch (error) {
      if (!(error instanceof Locked)) throw error;
      setLocked(true);
      return false;
    }
    setLocked(false);
    wasOpen.current = true;
    onOpen();
    return true;
  };
  useEffect(() => {
    attempt();
    window.addEventListener("hashchange", attempt);
    // A key can be revoked. The server then refuses the cells, and this clears what they show.
    const timer = setInterval(async () => {
      if (wasOpen.current && (await transport.ping().catch((error) => error)) instanceof Locked)
        location.reload();
    }, PING_INTERVAL_MS);
    return () => {
      clearInterval(timer);
      window.removeEventListener("hashchange", attempt);
    };
  }, []);
  return isLocked ? (
    <div class="felix">
      <Unlock attempt={attempt} />
    </div>
  ) : null;
}
