import { type Message, messageTransport } from "./message-transport";
import type { Transport } from "./transport";

const RETRY_MS = [250, 500, 1000, 2000, 4000];
const SILENT_PINGS = 8;

/** Over a WebSocket that opens again by itself. `onReopen` must subscribe anew. */
export function socketTransport(onReopen: () => void): Transport {
  let socket: WebSocket;
  let receive = (_message: Message) => {};
  let failures = 0;
  let opened: Promise<unknown>;
  const transport = messageTransport({
    listen(listener) {
      receive = listener;
      return () => {};
    },
    async send(message) {
      await opened;
      if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
      else receive({ id: message.id, unanswered: true });
    },
  });
  const lose = (lost: WebSocket) => {
    if (socket !== lost) return;
    lost.onclose = lost.onmessage = null;
    lost.close();
    transport.giveUp();
    setTimeout(open, RETRY_MS[Math.min(failures++, RETRY_MS.length - 1)]);
  };
  function open() {
    const mine = new WebSocket(`${location.origin.replace(/^http/, "ws")}/felix/socket`);
    socket = mine;
    opened = new Promise((resolve) => {
      mine.addEventListener("open", resolve);
      mine.addEventListener("close", resolve);
    });
    mine.onopen = () => {
      if (failures) onReopen();
      failures = 0;
    };
    mine.onmessage = (event) => receive(JSON.parse(event.data));
    mine.onclose = () => lose(mine);
  }
  open();
  // A phone that changes its network is not told that the socket is dead.
  return {
    ...transport,
    async revive(missed) {
      if (missed % SILENT_PINGS === 0 && socket.readyState === WebSocket.OPEN) lose(socket);
    },
  };
}
