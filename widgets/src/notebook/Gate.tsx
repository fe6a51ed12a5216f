import { useEffect, useState } from "preact/hooks";
import { Unlock } from "../app/Unlock";
import { takeKeyFromAddress } from "../state/key";
import { Locked, type Transport } from "../state/transport";

/** Has a transport of its own, because another widget on the page may hold the shared one. */
export function Gate({ transport, onOpen }: { transport: Transport; onOpen: () => void }) {
  const [isLocked, setLocked] = useState(false);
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
    onOpen();
    return true;
  };
  useEffect(() => {
    attempt();
    window.addEventListener("hashchange", attempt);
    return () => window.removeEventListener("hashchange", attempt);
  }, []);
  return isLocked ? (
    <div class="felix">
      <Unlock attempt={attempt} />
    </div>
  ) : null;
}
