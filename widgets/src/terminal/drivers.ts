import type { Terminal } from "@xterm/xterm";
import { toastProblem } from "../app/Toasts";
import { bytesOf } from "../shared/base64";
import { lastEventIds } from "../state/board";
import { call } from "../state/connection";
import type { RunEvent } from "../state/types";

const KINDS = ["stage", "command", "output", "exit", "check", "verdict"];
const PAGE = 1000;
const RETRY_MS = 1000;

export interface Screenful {
  output: string;
  position: number;
  has_ended: boolean;
  is_sandboxed: boolean;
}

const written = (terminal: Terminal, data: string | Uint8Array) =>
  new Promise<void>((resolve) => terminal.write(data, resolve));
const dim = (text: string) => `\x1b[0;2m${text}\x1b[0m\n`;

function lineOf({ kind, text, data }: RunEvent): string {
  if (kind === "stage") return `\n${dim(`── ${text}`)}`;
  if (kind === "command")
    return `\x1b[0;1;${data.by === "agent" ? "36magent" : "35mfelix"} $\x1b[0;1m ${text}\x1b[0m\n`;
  if (kind === "check" || kind === "verdict") return `\x1b[0;33m▲ ${text}\x1b[0m\n`;
  if (kind === "exit") return data.ok ? "" : dim(text);
  return text.endsWith("\n") ? text : `${text}\n`;
}

/** The run's commands and their output, as they come. */
export async function watchCommands(id: number, terminal: Terminal, ended: AbortSignal): Promise<void> {
  terminal.options.disableStdin = terminal.options.convertEol = true;
  terminal.attachCustomKeyEventHandler(() => false);
  terminal.write("\x1b[?25l");
  let after: number | undefined;
  while (!ended.aborted) {
    const heard = lastEventIds.peek().get(id);
    const events = await call<RunEvent[]>("events", {
      ticket_id: id,
      after,
      limit: PAGE,
      only: { kinds: KINDS },
    });
    if (ended.aborted) return;
    if (after === undefined && events.length % PAGE === 0)
      terminal.write(dim(events.length ? "Earlier commands are in the session." : "No command has run yet."));
    await written(terminal, events.map(lineOf).join(""));
    const isBehind = after !== undefined && events.length === PAGE;
    after = events.at(-1)?.id ?? after ?? 0;
    if (!isBehind) await news(id, heard, ended);
  }
}

function news(id: number, heard: number | undefined, ended: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = () =>
      queueMicrotask(() => {
        stop();
        ended.removeEventListener("abort", end);
        resolve();
      });
    const stop = lastEventIds.subscribe((ids) => ids.get(id) !== heard && end());
    ended.addEventListener("abort", end);
  });
}

/** The user's own shell. Resolves when it has ended. */
export async function attachShell(id: number, terminal: Terminal, ended: AbortSignal): Promise<void> {
  const send = sender(id);
  const resize = () => call("write_terminal", { id, size: [terminal.rows, terminal.cols] }).catch(() => {});
  await resize();
  let after: number | null = null;
  while (!ended.aborted) {
    const read: Screenful | null | undefined = await call<Screenful | null>("read_terminal", {
      id,
      after: after ?? 0,
      timeout: after === null ? 0 : 10,
    }).catch(() => new Promise<undefined>((resolve) => setTimeout(resolve, RETRY_MS)));
    if (read === undefined) continue;
    if (!read || ended.aborted) return;
    await written(terminal, bytesOf(read.output));
    if (read.has_ended) return;
    if (after === null) {
      // Only now, or the terminal would answer questions that are replayed from before a reload.
      terminal.onData((keys) => send(binary(keys)));
      terminal.onBinary(send);
      terminal.onResize(resize);
      terminal.focus();
    }
    after = read.position;
  }
}

const binary = (text: string) =>
  Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join("");

/** One call at a time, so that keys arrive in their order. */
function sender(id: number): (bytes: string) => void {
  let waiting = "";
  let isSending = false;
  return async (bytes) => {
    waiting += bytes;
    if (isSending) return;
    isSending = true;
    while (waiting) {
      const keys = btoa(waiting);
      waiting = "";
      await call("write_terminal", { id, keys }).catch(toastProblem);
    }
    isSending = false;
  };
}
