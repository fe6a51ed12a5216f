import { accessKey } from "./key";
import { Locked, type Transport, Unanswered } from "./transport";
import type { Change } from "./types";

interface Pipe {
  send(message: { id: string; key: string; command: string; arguments: object }): void;
  /** Returns the way to stop. */
  listen(listener: (message: Message) => void): () => void;
}

export interface Message {
  id?: string;
  result?: unknown;
  error?: string;
  locked?: boolean;
  unanswered?: boolean;
  changes?: string;
  rows?: string | null;
}

/** A snapshot's cards travel as rows, under one row of field names. */
function unpacked({ changes = "[]", rows }: Message): Change[] {
  const parsed = JSON.parse(changes);
  if (!rows) return parsed;
  const [fields, ...values]: [string[], ...unknown[][]] = JSON.parse(rows);
  // Copies of one parsed object keep its fast layout, which adding so many fields one by one would lose.
  const blank = JSON.parse(JSON.stringify(Object.fromEntries(fields.map((field) => [field, null]))));
  const cards = values.map((row) => {
    const card = { ...blank };
    for (let index = 0; index < fields.length; index++) card[fields[index] as string] = row[index];
    return card;
  });
  return [{ ...parsed[0], cards }];
}

/** The same messages pass through marimo's widget and Felix's own socket. */
export function messageTransport(pipe: Pipe): Omit<Transport, "revive"> {
  const waiting = new Map<string, (reply: Message) => void>();
  const prefix = Math.random().toString(36).slice(2);
  let sent = 0;
  let listener = (_changes: Change[]) => {};

  const receive = (message: Message) => {
    if (message.changes) listener(unpacked(message));
    else if (message.id) waiting.get(message.id)?.(message);
    else if (message.locked) listener([{ type: "locked" }]);
  };
  const close = pipe.listen(receive);

  const call = <Result>(command: string, args: object = {}) =>
    new Promise<Result>((resolve, reject) => {
      const id = `${prefix}-${++sent}`;
      waiting.set(id, (reply) => {
        waiting.delete(id);
        if (reply.unanswered) reject(new Unanswered());
        else if (reply.error === undefined) resolve(reply.result as Result);
        else reject(reply.locked ? new Locked(reply.error) : new Error(reply.error));
      });
      pipe.send({ id, key: accessKey(), command, arguments: args });
    });

  return {
    call,
    subscribe(onChanges) {
      listener = onChanges;
      return call("subscribe");
    },
    ping: () => call("ping"),
    giveUp() {
      for (const answer of waiting.values()) answer({ unanswered: true });
    },
    close,
  };
}
