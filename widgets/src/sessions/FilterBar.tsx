import { clock, counted, stageName } from "../shared/format";
import { type EventFilter, KINDS, narrows } from "./filter";

interface Props {
  filter: EventFilter;
  stages: string[];
  matches: number | null;
  onChange: (changes: EventFilter) => void;
  onClear: () => void;
}

export function FilterBar({ filter, stages, matches, onChange, onClear }: Props) {
  const { search, kinds, stage, since, until } = filter;
  return (
    <div class="row filter-bar">
      <input
        type="search"
        aria-label="Search the run"
        placeholder="Search"
        maxLength={1000}
        value={search ?? ""}
        onInput={(event) => onChange({ search: event.currentTarget.value })}
      />
      <select
        aria-label="Kind of event"
        value={Object.keys(KINDS).find((name) => KINDS[name] === kinds) ?? ""}
        onChange={(event) => onChange({ kinds: KINDS[event.currentTarget.value] })}
      >
        <option value="">All kinds</option>
        {Object.keys(KINDS).map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      <select
        aria-label="Stage"
        value={stage ?? ""}
        onChange={(event) => onChange({ stage: event.currentTarget.value || undefined })}
      >
        <option value="">All stages</option>
        {stages.map((name) => (
          <option key={name} value={name}>
            {stageName(name)}
          </option>
        ))}
      </select>
      {narrows(filter) && (
        <>
          <span class="hint" role="status">
            {matches !== null && counted(matches, "event")}
            {since && ` from ${clock(since)}`}
            {until && ` to ${clock(until)}`}
          </span>
          <button type="button" class="link" onClick={onClear}>
            Show all
          </button>
        </>
      )}
    </div>
  );
}
