import { Plus } from "lucide-preact";
import type { Ref } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { isMember } from "../state/board";
import { isFiltered } from "../state/filters";
import { open } from "../state/route";
import { cursor } from "../state/selection";
import { type Card, COLUMNS, type ColumnId } from "../state/types";
import { CardView } from "./CardView";
import { useDragging } from "./dragging";

// Cards are drawn as they are scrolled to, so a board of thousands opens as fast as a small one.
const PAGE = 25;
const FIRST_PAINT = 8;

const WHEN_EMPTY: Record<ColumnId, string> = {
  backlog: "New tickets start here",
  todo: "What comes next",
  in_progress: "Drop a ticket here to start an agent",
  dev_complete: "Felix puts finished work here",
  in_review: "Drop finished work here to have its comments addressed",
  done: "Done and cancelled tickets",
  blocked: "Runs that need you",
};

export function Column({ id, cards }: { id: ColumnId; cards: Card[] }) {
  const list = useDragging();
  return (
    <section class={`column ${id}`} aria-label={COLUMNS[id]}>
      <header>
        <i class="dot" />
        <h2>{COLUMNS[id]}</h2>
        <span class="count">{cards.length.toLocaleString()}</span>
        {isMember.value && (id === "backlog" || id === "todo") && (
          <button
            type="button"
            class="icon"
            aria-label={`New ticket in ${COLUMNS[id]}`}
            onClick={() => open({ name: "new-ticket", column: id })}
          >
            <Plus size={15} />
          </button>
        )}
      </header>
      <CardList
        cards={cards}
        whenEmpty={isFiltered.value ? "No match" : isMember.value ? WHEN_EMPTY[id] : "None"}
        column={id}
        list={list}
      />
    </section>
  );
}

interface ListProps {
  cards: Card[];
  whenEmpty?: string;
  withProject?: boolean;
  column?: ColumnId;
  list?: Ref<HTMLDivElement>;
}

export function CardList({ cards, whenEmpty, withProject, column, list }: ListProps) {
  const [[from, until], setDrawn] = useState([0, FIRST_PAINT] as [number, number]);
  useEffect(() => setDrawn(([first, last]) => [first, Math.max(last, PAGE)]), []);
  const [start, to] = from < cards.length ? [from, until] : [0, PAGE];
  const drawMore = (scroller: HTMLElement) => {
    const { scrollTop, clientHeight, scrollHeight } = scroller;
    if (to < cards.length && scrollTop + 2 * clientHeight > scrollHeight) setDrawn([start, to + 2 * PAGE]);
    else if (start > 0 && scrollTop < clientHeight) {
      scroller.scrollTop ||= 1; // At the very top, the browser would not keep the reader's place.
      setDrawn([Math.max(0, start - PAGE), to]);
    }
  };
  const at = cursor.value;
  useLayoutEffect(() => {
    // The keys act on that card, so it must be in sight, however far down it is.
    const place = cards.findIndex(({ id }) => id === at);
    if (place >= 0 && (place < start || place >= to)) setDrawn([Math.max(0, place - PAGE), place + PAGE]);
  }, [at, cards]);
  return (
    <div
      ref={list}
      class="cards"
      data-start={start}
      data-column={column}
      data-empty={whenEmpty}
      onScroll={(event) => drawMore(event.currentTarget)}
    >
      {cards.slice(start, to).map((card) => (
        <CardView key={card.id} card={card} withProject={withProject} />
      ))}
      {withProject && to < cards.length && (
        <button type="button" class="quiet" onClick={() => setDrawn([start, to + 4 * PAGE])}>
          Show more
        </button>
      )}
    </div>
  );
}
