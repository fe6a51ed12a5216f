import { useLayoutEffect, useRef } from "preact/hooks";
import Sortable from "sortablejs";
import { holdChanges, isMember } from "../state/board";
import { columns, drop, moveAll } from "../state/moves";
import { selected } from "../state/selection";
import type { ColumnId } from "../state/types";

export function useDragging() {
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (!list.current || !isMember.peek()) return;
    let release = () => {};
    const sortable = Sortable.create(list.current, {
      group: "tickets",
      animation: 120,
      forceFallback: true,
      fallbackTolerance: 4,
      delay: 200,
      delayOnTouchOnly: true,
      filter: "a, .session-link, .run-controls, .next-steps",
      preventOnFilter: false,
      ghostClass: "placeholder",
      dragClass: "in-hand",
      onStart() {
        release = holdChanges();
      },
      onEnd({ item, from, to, oldIndex = 0, newIndex = 0 }) {
        // Preact owns the list, so the card goes back where Preact left it.
        item.remove();
        from.insertBefore(item, from.children[oldIndex] ?? null);
        const id = Number(item.dataset.ticket);
        const column = to.dataset.column as ColumnId;
        const before = columns.peek()[column].filter((card) => card.id !== id)[
          Number(to.dataset.start) + newIndex
        ];
        release();
        const together = selected.peek();
        if (from !== to && together.length > 1 && together.some((card) => card.id === id))
          moveAll(together, column);
        else if (from !== to || oldIndex !== newIndex) drop(id, column, before);
      },
    });
    return () => sortable.destroy();
  }, [isMember.value]);
  return list;
}
