import Sortable from "sortablejs";
import { holdChanges } from "../state/connection";

/** Lets a list's rows be dragged, and returns the way to stop. The list is as it was drawn until `onDrop` ends. */
export function makeSortable(
  list: HTMLElement,
  options: Sortable.Options,
  onDrop: (event: Sortable.SortableEvent) => void,
): () => void {
  let release = () => {};
  const sortable = Sortable.create(list, {
    ...options,
    forceFallback: true,
    animation: 120,
    onStart() {
      release = holdChanges();
    },
    onEnd(event) {
      // Preact owns the list, so the row goes back where Preact left it.
      event.item.remove();
      event.from.insertBefore(event.item, event.from.children[event.oldIndex ?? 0] ?? null);
      onDrop(event);
      release();
    },
  });
  return () => sortable.destroy();
}
