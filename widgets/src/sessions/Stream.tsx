import { useSignalEffect } from "@preact/signals";
import { ArrowDown, ArrowUpToLine, LoaderCircle } from "lucide-preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { lastEventIds, snapshots } from "../state/board";
import type { Card } from "../state/types";
import { useTicket } from "../ticket/useTicket";
import { WayOn } from "../ticket/WayOn";
import { EventRow } from "./EventRow";
import { EventWindow } from "./eventWindow";
import "./events.css";

const NEAR_PIXELS = 600;

export function Stream({ card }: { card: Card }) {
  const events = useMemo(() => new EventWindow(card.id), [card.id]);
  const view = events.view.value;
  const { scroller, content, isFollowing, following, onScroll, jump } = useFollowing(events);

  const known = useRef("");
  useSignalEffect(() => {
    const latest = `${snapshots.value} ${lastEventIds.value.get(card.id)}`;
    if (known.current !== latest) events.catchUp(() => following.current);
    known.current = latest;
  });

  const isAtEnd = view && !view.hasLater;
  return (
    <div class="stream-frame">
      <div ref={scroller} class="stream" role="log" aria-label="Session log" onScroll={onScroll}>
        <div ref={content} class="events">
          {view?.events.map((event, index) => (
            <EventRow
              key={event.id}
              event={event}
              isSuperseded={
                event.kind === "blocked" && Boolean(card.blocked_reason) && index === view.events.length - 1
              }
            />
          ))}
          {isAtEnd && card.blocked_reason && <Blocked id={card.id} />}
          {isAtEnd && card.activity === "queued" && (
            <p class="waiting">Queued. It starts when a slot is free.</p>
          )}
          {isAtEnd && card.activity === "running" && (
            <p class="waiting">
              <LoaderCircle size={14} class="spin" /> Working…
            </p>
          )}
        </div>
      </div>
      <div class="jumps">
        {view?.hasEarlier && (
          <button type="button" onClick={() => jump("start")}>
            <ArrowUpToLine size={14} /> Start
          </button>
        )}
        {!isFollowing && (
          <button type="button" onClick={() => jump("end")}>
            <ArrowDown size={14} /> Latest
          </button>
        )}
      </div>
    </div>
  );
}

function Blocked({ id }: { id: number }) {
  const ticket = useTicket(id);
  return ticket?.blocked_reason ? <WayOn ticket={ticket} /> : null;
}

/** Stays at the end until the reader scrolls up, and slides the window as they near either edge. */
function useFollowing(events: EventWindow) {
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  const lastTop = useRef(0);
  const isSliding = useRef(false);
  const [isFollowing, setFollowing] = useState(true);
  const follow = (value: boolean) => {
    following.current = value;
    setFollowing(value);
  };

  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => {
      if (following.current) scroller.current?.scrollTo(0, scroller.current.scrollHeight);
    });
    if (content.current) observer.observe(content.current);
    return () => observer.disconnect();
  }, []);

  const onScroll = async () => {
    const [box, view] = [scroller.current, events.view.peek()];
    if (!box || !view) return;
    const below = box.scrollHeight - box.scrollTop - box.clientHeight;
    if (below < 8 && !view.hasLater) follow(true);
    else if (box.scrollTop < lastTop.current) follow(false);
    lastTop.current = box.scrollTop;
    const wantsEarlier = view.hasEarlier && box.scrollTop < NEAR_PIXELS && !following.current;
    if (isSliding.current || !(wantsEarlier || (view.hasLater && below < NEAR_PIXELS))) return;
    // The browser holds the reader's place as rows arrive above, except at the very top.
    if (wantsEarlier) box.scrollTop ||= 1;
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
  return { scroller, content, isFollowing, following, onScroll, jump };
}
