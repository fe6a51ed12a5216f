import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { EventWindow } from "./eventWindow";

const NEAR_PIXELS = 600;

/** Stays at the end until the reader scrolls up, and slides the window as they near either edge. */
export function useFollowing(events: EventWindow, atFirst: boolean) {
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const following = useRef(atFirst);
  const lastTop = useRef(0);
  const isSliding = useRef(false);
  const [isFollowing, setFollowing] = useState(atFirst);
  const follow = (value: boolean) => {
    following.current = value;
    setFollowing(value);
  };

  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => {
      if (!following.current || !scroller.current) return;
      scroller.current.scrollTo(0, scroller.current.scrollHeight);
      // When a row goes, the end moves up, and that is not the reader scrolling.
      lastTop.current = scroller.current.scrollTop;
    });
    for (const box of [content.current, scroller.current]) if (box) observer.observe(box);
    return () => observer.disconnect();
  }, []);

  // Browsers hold the reader's place only in some cases, so rows that come or go are made up for.
  const shown = events.view.value?.events;
  const rows = following.current
    ? []
    : [...(content.current?.querySelectorAll<HTMLElement>("[data-event]") ?? [])];
  const tops = rows.map((row) => row.offsetTop);
  useLayoutEffect(() => {
    const inView = rows.findIndex((row, index) => row.isConnected && (tops[index] ?? 0) >= lastTop.current);
    const kept = inView < 0 ? rows.findLastIndex((row) => row.isConnected) : inView;
    if (kept < 0 || following.current || !scroller.current) return;
    scroller.current.scrollTop += (rows[kept]?.offsetTop ?? 0) - (tops[kept] ?? 0);
    lastTop.current = scroller.current.scrollTop;
  }, [shown]);

  const onScroll = async () => {
    const [box, view] = [scroller.current, events.view.peek()];
    if (!box || !view) return;
    const below = box.scrollHeight - box.scrollTop - box.clientHeight;
    if (below < 8 && !view.hasLater) follow(true);
    else if (box.scrollTop < lastTop.current) follow(false);
    lastTop.current = box.scrollTop;
    const wantsEarlier = view.hasEarlier && box.scrollTop < NEAR_PIXELS && !following.current;
    if (isSliding.current || !(wantsEarlier || (view.hasLater && below < NEAR_PIXELS))) return;
    isSliding.current = true;
    await (wantsEarlier ? events.showEarlier() : events.showLater());
    isSliding.current = false;
  };

  const jump = async (to: "start" | "end") => {
    follow(false);
    await (to === "start" ? events.showStart() : events.showEnd());
    requestAnimationFrame(() => {
      follow(to === "end");
      scroller.current?.scrollTo(0, to === "start" ? 0 : scroller.current.scrollHeight);
    });
  };
  return { scroller, content, isFollowing, following, follow, onScroll, jump };
}
