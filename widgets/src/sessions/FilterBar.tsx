import { clock, counted, stageName } from "../shared/format";
import { Select } from "../shared/Select";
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
      <Select
        label="Kind of event"
        value={Object.keys(KINDS).find((name) => KINDS[name] === kinds) ?? ""}
        options={[["", "All kinds"], ...Object.keys(KINDS)]}
        onChange={(name) => onChange({ kinds: KINDS[name] })}
      />
      <Select
        label="Stage"
        value={stage ?? ""}
        options={[["", "All stages"], ...stages.map((name) => [name, stageName(name)] as const)]}
        onChange={(name) => onChange({ stage: name || undefined })}
      />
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
