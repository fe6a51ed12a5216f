import { useComputed } from "@preact/signals";
import { useState } from "preact/hooks";
import { Composer } from "../shared/Composer";
import { hasDraft, useThrottled } from "../shared/hooks";
import { useFetched } from "../shared/useFetched";
import { lastStepIds } from "../state/board";
import { call } from "../state/connection";
import type { Card } from "../state/types";
import { FilterBar } from "./FilterBar";
import { type EventFilter, narrows } from "./filter";
import { Stream } from "./Stream";
import { Timeline, type TimelineData } from "./Timeline";

const REFRESH_MS = 1000;
const TYPING_MS = 150;

interface Props {
  card: Card;
  /** With null, all the ticket's runs. */
  run: number | null;
}

export function RunView({ card, run }: Props) {
  const [chosen, setChosen] = useState<EventFilter>({});
  const [anchor, setAnchor] = useState<number | null>(null);
  const filter = { ...chosen, search: useThrottled(chosen.search, TYPING_MS), run_id: run };
  const change = (changes: EventFilter) => {
    setAnchor(null);
    setChosen({ ...chosen, ...changes });
  };
  const showInPlace = (id: number | null) => {
    setAnchor(id);
    setChosen({});
  };
  const isLatest = run === null || run === card.run_id;
  return (
    <div class="run-view">
      <Controls
        card={card}
        filter={filter}
        typed={chosen}
        onChange={change}
        onClear={() => showInPlace(null)}
      />
      <Stream
        key={JSON.stringify([filter, anchor])}
        card={isLatest ? card : { ...card, activity: null, blocked_reason: null }}
        filter={filter}
        anchor={anchor}
        onShowInPlace={showInPlace}
      />
      {isLatest && <Guidance card={card} />}
    </div>
  );
}

export function Guidance({ card }: { card: Card }) {
  const { id } = card;
  // What is half typed stays in sight when the run ends.
  return (card.activity && card.activity !== "approval" && !card.entry) || hasDraft(`guidance-${id}`) ? (
    <Composer
      name={`guidance-${id}`}
      label="Guide the agent while it works"
      action="Send"
      onSend={(text) => call("guide_ticket", { id, text })}
    />
  ) : null;
}

interface ControlsProps {
  card: Card;
  filter: EventFilter;
  typed: EventFilter;
  onChange: (changes: EventFilter) => void;
  onClear: () => void;
}

/** Apart from the stream, so that a new event redraws only what it changes. */
function Controls({ card: { id }, filter, typed, onChange, onClear }: ControlsProps) {
  const version = useThrottled(useComputed(() => lastStepIds.value.get(id)).value, REFRESH_MS);
  const timeline = useFetched<TimelineData>(
    "show_timeline",
    { ticket: id, run: filter.run_id },
    version,
  ).value;
  const matches = useFetched<number>(
    "count_events",
    narrows(filter) ? { ticket_id: id, only: filter } : null,
    version,
  ).value;
  const stages = [...new Set(timeline?.stages.map(({ stage }) => stage))];
  return (
    <>
      <Timeline data={timeline ?? { stages: [], marks: [] }} span={filter} onBrush={onChange} />
      <FilterBar filter={typed} stages={stages} matches={matches} onChange={onChange} onClear={onClear} />
    </>
  );
}
