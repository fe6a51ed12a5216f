import { Plus } from "lucide-preact";
import type { Ref } from "preact";
import { useState } from "preact/hooks";
import { open } from "../state/route";
import { type Card, COLUMNS, type ColumnId } from "../state/types";
import { CardView } from "./CardView";
import { useDragging } from "./dragging";

// Cards are drawn as they are scrolled to, so a board of thousands opens as fast as a small one.
const PAGE = 25;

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
        {(id === "backlog" || id === "todo") && (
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
      <CardList cards={cards} whenEmpty={WHEN_EMPTY[id]} column={id} list={list} />
    </section>
  );
}

interface ListProps {
  cards: Card[];
  whenEmpty: string;
  column?: ColumnId;
  list?: Ref<HTMLDivElement>;
}

export function CardList({ cards, whenEmpty, column, list }: ListProps) {
  const [drawn, setDrawn] = useState(PAGE);
  const drawMore = ({ scrollTop, clientHeight, scrollHeight }: HTMLElement) => {
    if (drawn < cards.length && scrollTop + 2 * clientHeight > scrollHeight) setDrawn(drawn + 2 * PAGE);
  };
  return (
    <div
      ref={list}
      class="cards"
      data-column={column}
      data-empty={whenEmpty}
      onScroll={(event) => drawMore(event.currentTarget)}
    >
      {cards.slice(0, drawn).map((card) => (
        <CardView key={card.id} card={card} />
      ))}
    </div>
  );
}
