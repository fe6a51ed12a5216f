import type { AnyModel } from "@anywidget/types";
import { accessKey } from "./key";
import { Locked, type Transport } from "./transport";
import type { Change } from "./types";

interface Message {
  id?: string;
  result?: unknown;
  error?: string;
  locked?: boolean;
  changes?: string;
}

/** Cards travel as rows, under one row of field names. */
function unpacked(change: { cards?: [string[], ...unknown[][]] }) {
  if (!change.cards) return change;
  const [fields, ...rows] = change.cards;
  const cards = rows.map((row) => {
    const card: Record<string, unknown> = {};
    for (const [index, field] of fields.entries()) card[field] = row[index];
    return card;
  });
  return { ...change, cards };
}

export function widgetTransport(model: Pick<AnyModel, "on" | "off" | "send">): Transport {
  const waiting = new Map<string, (reply: Message) => void>();
  const prefix = Math.random().toString(36).slice(2);
  let sent = 0;
  let listener = (_changes: Change[]) => {};

  const receive = (message: Message) => {
    if (message.changes) listener(JSON.parse(message.changes).map(unpacked));
    else if (message.id) waiting.get(message.id)?.(message);
  };
  model.on("msg:custom", receive);

  const call = <Result>(command: string, args: object = {}) =>
    new Promise<Result>((resolve, reject) => {
      const id = `${prefix}-${++sent}`;
      waiting.set(id, (reply) => {
        waiting.delete(id);
        if (reply.error === undefined) resolve(reply.result as Result);
        else reject(reply.locked ? new Locked(reply.error) : new Error(reply.error));
      });
      model.send({ id, key: accessKey(), command, arguments: args });
    });

  return {
    call,
    subscribe(onChanges) {
      listener = onChanges;
      return call("subscribe");
    },
    ping: () => call("ping"),
    giveUp() {
      for (const answer of waiting.values())
        answer({ error: "Felix is not answering. What you typed is kept." });
    },
    close: () => model.off("msg:custom", receive),
  };
}
