import type { AnyModel } from "@anywidget/types";
import { messageTransport } from "./message-transport";
import type { Transport } from "./transport";

const SILENT_PINGS = 10;

export function widgetTransport(model: Pick<AnyModel, "on" | "off" | "send">): Transport {
  const transport = messageTransport({
    send: (message) => model.send(message),
    listen(listener) {
      model.on("msg:custom", listener);
      return () => model.off("msg:custom", listener);
    },
  });
  let wasDown = false;
  return {
    ...transport,
    async revive(missed) {
      const isUp = await fetch("health").then(
        (response) => response.ok,
        () => false,
      );
      // A server that is up and long silent has dropped this page's session. Drafts outlive the reload.
      if (isUp && (wasDown || missed > SILENT_PINGS)) location.reload();
      wasDown ||= !isUp;
      if (wasDown) transport.giveUp();
    },
  };
}
