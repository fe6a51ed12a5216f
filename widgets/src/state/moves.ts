import { computed, signal } from "@preact/signals";
import { toast } from "../app/Toasts";
import { counted } from "../shared/format";
import { cards } from "./board";
import { call } from "./connection";
import { filteredCards } from "./filters";
import { cursor } from "./selection";
import { type Card, COLUMNS, type ColumnId } from "./types";

/** A drop is drawn at once, until Felix confirms or refuses it. */
const hoped = signal<{ from: Card; column: ColumnId; position: number } | null>(null);
export const sprungBack = signal<number | null>(null);

export const columns = computed(() => {
  const lists = Object.fromEntries(Object.keys(COLUMNS).map((id) => [id, [] as Card[]]));
  const hope = hoped.value;
  for (const card of filteredCards.value) {
    const isAwaited =
      card.id === hope?.from.id && card.column === hope.from.column && card.position === hope.from.position;
    const drawn = isAwaited ? { ...card, column: hope.column, position: hope.position } : card;
    lists[drawn.column]?.push(drawn);
  }
  for (const list of Object.values(lists)) list.sort((a, b) => a.position - b.position || a.id - b.id);
  return lists as Record<ColumnId, Card[]>;
});

const named = (tickets: { id: number }[]) =>
  tickets.length === 1 ? `#${tickets[0]?.id}` : counted(tickets.length, "ticket");

export async function undo(id?: number): Promise<void> {
  try {
    hoped.value = null;
    const restored = await call<Card[]>("undo", { id });
    // Or the next key would act on whichever card had taken its place.
    if (cursor.peek() && restored[0]) cursor.value = restored[0].id;
    toast(`Put ${named(restored)} back.`, "done");
  } catch (error) {
    toast((error as Error).message);
  }
}

/** Changes tickets, and offers to undo that. `said` is given their name. False if it was refused. */
export async function changeAll(
  tickets: Card[],
  command: string,
  args: object,
  said: (name: string) => string,
): Promise<boolean> {
  const ids = tickets.map(({ id }) => id);
  try {
    await call(command, { ids, ...args });
    toast(said(named(tickets)), "done", () => undo(ids.length === 1 ? ids[0] : undefined));
    return true;
  } catch (error) {
    toast((error as Error).message);
    return false;
  }
}

export async function moveAll(tickets: Card[], column: ColumnId): Promise<void> {
  const [only] = tickets;
  if (only && tickets.length === 1 && column === "in_review") return drop(only.id, column, undefined);
  await changeAll(tickets, "move_tickets", { column }, (name) => `Moved ${name} to ${COLUMNS[column]}.`);
}

export async function drop(id: number, column: ColumnId, before: Card | undefined): Promise<void> {
  const from = cards.peek().get(id);
  if (!from) return;
  const hope = { from, column, position: before ? before.position - 1e-9 : Number.MAX_VALUE };
  const forget = () => {
    if (hoped.peek() === hope) hoped.value = null;
  };
  hoped.value = hope;
  sprungBack.value = null;
  try {
    const moved = await call<Card>("move_ticket", { id, column, before: before?.id ?? 0 });
    if (moved.column !== column && moved.notice) throw new Error(moved.notice);
    if (from.column !== column && column !== "in_review")
      toast(`Moved #${id} to ${COLUMNS[column]}.`, "done", () => undo(id));
    // The reply can overtake the change that it caused.
    setTimeout(forget, 500);
  } catch (error) {
    sprungBack.value = id;
    toast((error as Error).message);
    forget();
  }
}
