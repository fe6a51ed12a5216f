import { changeAll } from "../state/moves";
import { open, overlay } from "../state/route";
import { cursor, select, successorOf } from "../state/selection";
import { type Card, PRIORITIES, type Priority } from "../state/types";

export const prioritise = (tickets: Card[], priority: Priority) =>
  changeAll(tickets, "prioritise_tickets", { priority }, (name) => `Set ${name} to ${PRIORITIES[priority]}.`);

export const archive = (tickets: Card[]) => shelve(tickets, "archive_tickets", "Archived");
export const remove = (tickets: Card[]) => shelve(tickets, "delete_tickets", "Deleted");
export const restore = (tickets: Card[]) => shelve(tickets, "restore_tickets", "Restored");

async function shelve(tickets: Card[], command: string, verb: string): Promise<void> {
  const next = successorOf(tickets);
  if (!(await changeAll(tickets, command, {}, (name) => `${verb} ${name}.`))) return;
  select([]);
  if (next && !overlay.peek()) cursor.value = next;
  if (overlay.peek()?.name === "ticket" && verb !== "Restored") open(null);
}
