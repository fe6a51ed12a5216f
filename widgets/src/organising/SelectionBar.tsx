import { Archive, ArchiveRestore, Tag, Trash2, X } from "lucide-preact";
import { moveAll } from "../state/moves";
import { open, route } from "../state/route";
import { select, selected } from "../state/selection";
import { COLUMNS, type ColumnId, PRIORITIES, type Priority } from "../state/types";
import { archive, prioritise, remove, restore } from "./changes";

const OWN_COLUMNS = ["backlog", "todo", "in_progress", "done"] as const;

export function SelectionBar() {
  const tickets = selected.value;
  const { shelf } = route.value;
  if (!tickets.length) return null;
  return (
    <div class="selection-bar row" role="toolbar" aria-label="Selected tickets">
      <b>{tickets.length.toLocaleString()} selected</b>
      {!shelf && (
        <>
          <Menu
            label="Move to"
            options={OWN_COLUMNS.map((id) => [id, COLUMNS[id]])}
            onChoose={(column) => moveAll(tickets, column as ColumnId)}
          />
          <Menu
            label="Set priority"
            options={Object.entries(PRIORITIES)}
            onChoose={(priority) => prioritise(tickets, priority as Priority)}
          />
          <button type="button" onClick={() => open({ name: "labels", ids: tickets.map(({ id }) => id) })}>
            <Tag size={14} /> Labels
          </button>
        </>
      )}
      <button type="button" onClick={() => (shelf ? restore : archive)(tickets)}>
        {shelf ? <ArchiveRestore size={14} /> : <Archive size={14} />} {shelf ? "Restore" : "Archive"}
      </button>
      {shelf !== "deleted" && (
        <button type="button" class="danger" onClick={() => remove(tickets)}>
          <Trash2 size={14} /> Delete
        </button>
      )}
      <button type="button" class="icon" aria-label="Clear the selection" onClick={() => select([])}>
        <X size={15} />
      </button>
    </div>
  );
}

interface MenuProps {
  label: string;
  options: [string, string][];
  onChoose: (value: string) => void;
}

function Menu({ label, options, onChoose }: MenuProps) {
  return (
    <select
      aria-label={label}
      onChange={({ currentTarget }) => {
        onChoose(currentTarget.value);
        currentTarget.value = "";
      }}
    >
      <option value="" hidden>
        {label}
      </option>
      {options.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}
