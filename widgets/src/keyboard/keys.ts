import { isMember, locked, status } from "../state/board";
import { clearFilters, isFiltered, searchWanted } from "../state/filters";
import { go, open, overlay, route } from "../state/route";
import { cursor, isTyping, select, selected, targets } from "../state/selection";
import { actions, perform } from "./actions";
import { shift, step, toFirst } from "./cursor";

const DIRECTIONS: Record<string, [number, number]> = {
  h: [-1, 0],
  j: [0, 1],
  k: [0, -1],
  l: [1, 0],
  arrowleft: [-1, 0],
  arrowdown: [0, 1],
  arrowup: [0, -1],
  arrowright: [1, 0],
  pagedown: [0, 8],
  pageup: [0, -8],
  end: [0, Infinity],
  home: [0, -Infinity],
};
const CHORDS: Record<string, string> = { z: "z", a: "*", backspace: "Delete" };

export function onKeyDown(event: KeyboardEvent): void {
  if (
    locked.peek() ||
    !status.peek() ||
    event.isComposing ||
    event.altKey !== event.getModifierState("AltGraph")
  )
    return;
  if (handle(event, event.composedPath()[0] as HTMLElement)) {
    event.preventDefault();
    event.stopPropagation();
  }
}

function handle(event: KeyboardEvent, from: HTMLElement): boolean {
  const key = event.key?.toLowerCase() ?? "";
  const isChord = (event.ctrlKey || event.metaKey) && !event.altKey;
  const shown = overlay.peek()?.name;
  if (isChord && key === "k" && (!shown || shown === "ticket" || shown === "palette")) {
    open(shown === "palette" ? null : { name: "palette" });
    return true;
  }
  if (from.matches?.("input, textarea, select, [contenteditable]")) return onKeyInField(event, from);
  if (isTyping.peek()) return false;
  if (shown && shown !== "ticket" && shown !== "review") return false;
  const showsCards = !shown && ["board", "pipeline", "inbox"].includes(route.peek().view);
  const direction = DIRECTIONS[key];
  if (direction && showsCards && !isChord) {
    (event.shiftKey && isMember.peek() ? shift : step)(...direction);
    return true;
  }
  if (!shown && !isChord && key === "/") return focusSearch();
  if (!shown && key === "escape") return stepBack(from);
  const wanted = isChord ? showsCards && !event.shiftKey && CHORDS[key] : event.key;
  const action = actions().find((each) => each.key && each.key === wanted);
  if (
    !action ||
    (shown && !action.takes && wanted !== "z" && wanted !== "?") ||
    (!showsCards && ["x", "*"].includes(action.key ?? ""))
  )
    return false;
  if (!event.repeat) perform(action, targets.peek());
  return true;
}

function onKeyInField({ key, ctrlKey, metaKey }: KeyboardEvent, field: HTMLElement): boolean {
  if (key === "Enter" && (ctrlKey || metaKey) && field.closest("form:not(.composer)")) {
    field.blur(); // Which adds a label that is half typed.
    setTimeout(() => {
      field.closest("form")?.requestSubmit();
      field.focus();
    });
    return true;
  }
  if (
    !field.closest(".filter-row") ||
    !["Escape", ...(field.matches("input") ? ["Enter", "ArrowDown"] : [])].includes(key)
  )
    return false;
  if (key === "Escape" && field.matches("input")) go({ search: "" });
  field.blur();
  const wanted = cursor.peek();
  cursor.value = null; // So that its card takes the focus anew.
  setTimeout(() => {
    if (key === "Escape") cursor.value = wanted;
    else toFirst();
  });
  return true;
}

function focusSearch(): boolean {
  if (route.peek().view !== "pipeline") go({ view: "board" });
  searchWanted.value = true;
  return true;
}

function stepBack(focused: HTMLElement): boolean {
  if (selected.peek().length) select([]);
  else if (isFiltered.peek()) clearFilters();
  else {
    cursor.value = null;
    focused.blur?.();
  }
  return false;
}
