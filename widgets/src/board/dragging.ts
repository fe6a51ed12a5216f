import { useLayoutEffect, useRef } from "preact/hooks";
import { makeSortable } from "../shared/sortable";
import { isMember } from "../state/board";
import { columns, drop, moveAll } from "../state/moves";
import { selected } from "../state/selection";
import type { ColumnId } from "../state/types";

const OPTIONS = {
  group: "tickets",
  fallbackTolerance: 4,
  delay: 200,
  delayOnTouchOnly: true,
  filter: "a, .session-link, .run-controls, .next-steps",
  preventOnFilter: false,
  ghostClass: "placeholder",
  dragClass: "in-hand",
};

export function useDragging() {
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (!list.current || !isMember.peek()) return;
    return makeSortable(list.current, OPTIONS, ({ item, from, to, oldIndex = 0, newIndex = 0 }) => {
      const id = Number(item.dataset.ticket);
      const column = to.dataset.column as ColumnId;
      const others = columns.peek()[column].filter((card) => card.id !== id);
      const together = selected.peek();
      if (from !== to && together.length > 1 && together.some((card) => card.id === id))
        moveAll(together, column);
      else if (from !== to || oldIndex !== newIndex)
        drop(id, column, others[Number(to.dataset.start) + newIndex]);
    });
  }, [isMember.value]);
  return list;
}
