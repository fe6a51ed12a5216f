import type { RefObject } from "preact";
import { useEffect } from "preact/hooks";

const MOST_MARKS = 2000;
const marks = new Highlight();
CSS.highlights.set("felix-found", marks);

/** Marks a search's matches without touching the page's elements, which Markdown and colours have shaped. */
export function useMarking(
  content: RefObject<HTMLElement | null>,
  search: string | undefined,
  version: unknown,
) {
  useEffect(() => {
    if (!search || !content.current) return;
    const pattern = new RegExp(search.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi");
    const texts = document.createTreeWalker(content.current, NodeFilter.SHOW_TEXT);
    const ranges: Range[] = [];
    for (let node = texts.nextNode(); node && ranges.length < MOST_MARKS; node = texts.nextNode()) {
      for (const found of node.textContent?.matchAll(pattern) ?? []) {
        const range = new Range();
        range.setStart(node, found.index);
        range.setEnd(node, found.index + found[0].length);
        ranges.push(range);
        marks.add(range);
      }
    }
    return () => {
      for (const range of ranges) marks.delete(range);
    };
  }, [search, version]);
}
