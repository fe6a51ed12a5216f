import { Search } from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { counted } from "../shared/format";
import { Select } from "../shared/Select";
import { allLabels, clearFilters, filteredCards, isFiltered, searchWanted } from "../state/filters";
import { go, open, route } from "../state/route";
import { PRIORITIES } from "../state/types";
import "./organising.css";

export function FilterRow() {
  const { search, label } = route.value;
  const labels = [...new Set([...allLabels.value, ...(label ? [label] : [])])];
  const box = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (searchWanted.peek()) box.current?.select();
    searchWanted.value = false;
  }, [searchWanted.value]);
  return (
    <search class="filter-row" aria-label="Tickets">
      <label class="search">
        <Search size={14} />
        <input
          ref={box}
          type="search"
          aria-label="Search tickets"
          placeholder="Search"
          maxLength={500}
          value={search}
          onInput={(event) => go({ search: event.currentTarget.value })}
        />
        {!search && <kbd>/</kbd>}
      </label>
      {labels.length > 0 && (
        <Filter
          name="label"
          label="Label shown"
          any="Any label"
          options={labels.map((each) => [each, each])}
        />
      )}
      <Filter
        name="priority"
        label="Priority shown"
        any="Any priority"
        options={Object.entries(PRIORITIES)}
      />
      <Filter
        name="kind"
        label="Kind shown"
        any="Any kind"
        options={Object.entries({ change: "Changes", refactor: "Refactors", chore: "Chores" })}
      />
      <Filter
        name="shelf"
        label="Tickets shown"
        any="On the board"
        options={Object.entries({ archived: "Archived", deleted: "Deleted" })}
      />
      {isFiltered.value && (
        <>
          <span class="hint" role="status">
            {counted(filteredCards.value.length, "ticket")}
          </span>
          <button type="button" class="link" onClick={clearFilters}>
            Clear
          </button>
        </>
      )}
      <button type="button" class="quiet last" onClick={() => open({ name: "palette" })}>
        Commands <kbd>{/Mac/.test(navigator.platform) ? "⌘" : "Ctrl"} K</kbd>
      </button>
      <button type="button" class="quiet" onClick={() => open({ name: "keys" })}>
        Keys <kbd>?</kbd>
      </button>
    </search>
  );
}

interface FilterProps {
  name: "label" | "priority" | "kind" | "shelf";
  label: string;
  any: string;
  options: [string, string][];
}

function Filter({ name, label, any, options }: FilterProps) {
  const value = route.value[name];
  return (
    <Select
      label={label}
      class={value ? "chosen" : ""}
      value={value}
      options={[["", any], ...options]}
      onChange={(chosen) => go({ [name]: chosen })}
    />
  );
}
