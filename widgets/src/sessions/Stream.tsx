import { useSignalEffect } from "@preact/signals";
import { ArrowDown, ArrowUpToLine, LoaderCircle } from "lucide-preact";
import { useCallback, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { GateView } from "../planning/GateView";
import { lastEventIds } from "../state/board";
import type { Card } from "../state/types";
import { useTicket } from "../ticket/useTicket";
import { WayOn } from "../ticket/WayOn";
import { EventRow } from "./EventRow";
import { EventWindow } from "./eventWindow";
import { type EventFilter, narrows } from "./filter";
import { useFollowing } from "./useFollowing";
import { useMarking } from "./useMarking";
import "./events.css";

interface Props {
  card: Card;
  filter?: EventFilter;
  /** The event to open at, in place of the end. */
  anchor?: number | null;
  onShowInPlace?: (id: number) => void;
}

/** Give it a new key when the filter changes. */
export function Stream({ card, filter = {}, anchor = null, onShowInPlace }: Props) {
  const events = useMemo(() => new EventWindow(card.id, filter), []);
  const view = events.view.value;
  const { scroller, content, isFollowing, following, follow, onScroll, jump } = useFollowing(events, !anchor);
  useMarking(content, filter.search, view);

  const known = useRef<number | null>(null);
  useSignalEffect(() => {
    const latest = lastEventIds.value.get(card.id) ?? 0;
    if (known.current === null && anchor) events.showFrom(anchor);
    else if (known.current !== latest) events.catchUp(() => following.current);
    known.current = latest;
  });
  useLayoutEffect(() => {
    const row = content.current?.querySelector<HTMLElement>(`[data-event="${anchor}"]`);
    row?.classList.add("anchor");
    if (row) scroller.current?.scrollTo(0, row.offsetTop - scroller.current.clientHeight / 3);
  }, [view !== null]);
  const fold = useCallback((id: number) => {
    follow(false);
    events.toggleFold(id);
  }, []);

  const isNarrowed = narrows(filter);
  const isAtEnd = view && !view.hasLater && !isNarrowed;
  return (
    <div class="stream-frame">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keys must be able to scroll it */}
      <div ref={scroller} class="stream" role="log" aria-label="Session log" tabIndex={0} onScroll={onScroll}>
        <div ref={content} class="events">
          {view?.events.map((event, index) => (
            <EventRow
              key={event.id}
              event={event}
              isFolded={events.folded.value.has(event.id)}
              onFold={fold}
              onShowInPlace={isNarrowed ? onShowInPlace : undefined}
              isSuperseded={
                event.kind === "blocked" &&
                Boolean(isAtEnd && card.blocked_reason) &&
                index === view.events.length - 1
              }
            />
          ))}
          {isNarrowed && view?.events.length === 0 && <p class="waiting">Nothing matches.</p>}
          {isAtEnd && (card.blocked_reason || card.activity === "approval") && <NeedsYou id={card.id} />}
          {isAtEnd && card.activity === "queued" && (
            <p class="waiting">
              {card.taken_by
                ? `It goes on when ${card.taken_by} hands the worktree back.`
                : "Queued. It starts when a slot is free."}
            </p>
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

function NeedsYou({ id }: { id: number }) {
  const ticket = useTicket(id);
  return ticket?.blocked_reason ? <WayOn ticket={ticket} /> : ticket && <GateView ticket={ticket} />;
}
