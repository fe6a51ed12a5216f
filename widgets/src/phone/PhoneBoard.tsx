import { signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { CardList } from "../board/Column";
import { isFiltered } from "../state/filters";
import { columns } from "../state/moves";
import { go, route } from "../state/route";
import { COLUMNS, type ColumnId } from "../state/types";

const IDS = Object.keys(COLUMNS) as ColumnId[];
const chosen = signal<ColumnId | null>(null);

/** One column at a time. */
export function PhoneBoard() {
  const lists = columns.value;
  const likely = (["in_progress", "todo", ...IDS] as const).find((id) => lists[id].length) ?? "backlog";
  const shown = chosen.value ?? likely;
  const cards = route.value.search ? Object.values(lists).flat() : lists[shown];
  const chips = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    chips.current
      ?.querySelector('[aria-current="true"]')
      ?.scrollIntoView({ inline: "center", block: "nearest" });
  }, [shown]);
  return (
    <main class="phone-board">
      <input
        type="search"
        aria-label="Search tickets"
        placeholder="Search"
        maxLength={500}
        value={route.value.search}
        onInput={(event) => go({ search: event.currentTarget.value })}
      />
      {!route.value.search && (
        <nav ref={chips} aria-label="Columns">
          {IDS.map((id) => (
            <button
              key={id}
              type="button"
              aria-current={id === shown}
              onClick={() => {
                chosen.value = id;
              }}
            >
              {COLUMNS[id]} <span>{lists[id].length.toLocaleString()}</span>
            </button>
          ))}
        </nav>
      )}
      <CardList
        key={shown}
        cards={cards}
        column={shown}
        whenEmpty={isFiltered.value ? "No ticket matches" : `Nothing is in ${COLUMNS[shown]}`}
      />
    </main>
  );
}
