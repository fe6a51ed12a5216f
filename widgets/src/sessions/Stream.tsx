import { useSignalEffect } from "@preact/signals";
import { ArrowDown, ArrowUpToLine, LoaderCircle } from "lucide-preact";
import { useMemo, useRef } from "preact/hooks";
import { lastEventIds } from "../state/board";
import type { Card } from "../state/types";
import { useTicket } from "../ticket/useTicket";
import { WayOn } from "../ticket/WayOn";
import { EventRow } from "./EventRow";
import { EventWindow } from "./eventWindow";
import { useFollowing } from "./useFollowing";
import "./events.css";

export function Stream({ card }: { card: Card }) {
  const events = useMemo(() => new EventWindow(card.id), [card.id]);
  const view = events.view.value;
  const { scroller, content, isFollowing, following, onScroll, jump } = useFollowing(events);

  const known = useRef(-1);
  useSignalEffect(() => {
    const latest = lastEventIds.value.get(card.id) ?? 0;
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
