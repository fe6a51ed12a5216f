import { connect, subscribe } from "../state/connection";
import { socketTransport } from "../state/socket-transport";
import type { Transport } from "../state/transport";

/** Only `felix board` serves the script from an address of its own, and only it has the socket. */
export const HAS_SOCKET = import.meta.url.endsWith("/felix/board.js");

let isConnected = false;
let session: Transport | undefined;

/** A widget's messages wait while any cell runs. The socket's do not, and it opens before marimo has loaded. */
export function connectDirectly(widget?: Transport): void {
  session = widget;
  if (isConnected) return;
  isConnected = true;
  const socket = socketTransport(subscribe);
  // The cells still need marimo's session, so the page is whole only while both answer.
  connect({
    ...socket,
    ping: async () => (await Promise.all([socket.ping(), session?.ping()]))[0],
    revive: async (missed) => void (await Promise.all([socket.revive(missed), session?.revive(missed)])),
  });
}
