import { needy } from "../inbox/needs";
import { phases } from "../planning/PipelineView";
import { columns, drop, moveAll } from "../state/moves";
import { route } from "../state/route";
import { cursor, selected } from "../state/selection";
import { type Card, COLUMNS, type ColumnId } from "../state/types";

const COLUMN_IDS = Object.keys(COLUMNS) as ColumnId[];

/** The lists of cards on the screen, from left to right. */
function lists(): Card[][] {
  const { view } = route.peek();
  if (view === "inbox") return [needy.peek()];
  return view === "pipeline" ? phases.peek() : view === "board" ? Object.values(columns.peek()) : [];
}

let lastPlace = { across: 0, down: 0 };

function place(all: Card[][]) {
  for (const [across, list] of all.entries()) {
    const down = list.findIndex(({ id }) => id === cursor.peek());
    if (down >= 0) lastPlace = { across, down };
    if (down >= 0) return lastPlace;
  }
  return null;
}

const nearest = (list: Card[] | undefined, down: number) =>
  list?.[Math.max(0, Math.min(down, list.length - 1))];

/** Empty lists are passed over. If the card has left the screen, the one in its place comes first. */
export function step(across: number, down: number): void {
  const all = lists();
  const from = place(all);
  const beyond = across > 0 ? all.slice(lastPlace.across + 1) : all.slice(0, lastPlace.across).reverse();
  const next = !from
    ? (nearest(all[lastPlace.across], lastPlace.down) ?? all.flat()[0])
    : nearest(across ? beyond.find((list) => list.length) : all[from.across], from.down + down);
  if (next) cursor.value = next.id;
  place(all);
}

export function toFirst(): void {
  cursor.value = lists().flat()[0]?.id ?? null;
}

let shifting: Promise<unknown> = Promise.resolve();

/** One move at a time, each from where the one before has left the card. */
export function shift(across: number, down: number): void {
  const id = cursor.peek();
  shifting = shifting.then(() => {
    const all = Object.values(columns.peek());
    const from = route.peek().view === "board" && id === cursor.peek() && place(all);
    const column = from && COLUMN_IDS[from.across + across];
    if (!id || !from || !column) return;
    if (across && selected.peek().length) return moveAll(selected.peek(), column);
    const others = columns.peek()[column].filter((card) => card.id !== id);
    const row = Math.max(0, Math.min(from.down + down, others.length));
    if (across || row !== from.down) return drop(id, column, others[row]);
  });
}
