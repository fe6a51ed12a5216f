import { Plus, Trash2 } from "lucide-preact";
import { Select } from "../shared/Select";
import type { Check } from "../state/types";

const BLANK: Check = { command: "", role: "tests", dir: ".", paths: [], timeout: 1800 };

export function ChecksEditor({ checks, onChange }: { checks: Check[]; onChange: (checks: Check[]) => void }) {
  return (
    <fieldset class="field">
      <legend>Checks</legend>
      {checks.map((check, index) => (
        <CheckRow
          key={index}
          check={check}
          onChange={(values) => onChange(checks.with(index, { ...check, ...values }))}
          onRemove={() => onChange(checks.toSpliced(index, 1))}
        />
      ))}
      <div class="row">
        <p class="hint">Felix runs these itself, before and after each change.</p>
        <button type="button" class="quiet" onClick={() => onChange([...checks, BLANK])}>
          <Plus size={14} /> Add check
        </button>
      </div>
    </fieldset>
  );
}

interface RowProps {
  check: Check;
  onChange: (values: Partial<Check>) => void;
  onRemove: () => void;
}

function CheckRow({ check, onChange, onRemove }: RowProps) {
  return (
    <div class="check-row">
      <div class="row">
        <Select
          label="Role"
          value={check.role}
          options={Object.entries({ tests: "Tests", lint: "Lint" })}
          onChange={(role: Check["role"]) => onChange({ role })}
        />
        <input
          aria-label="Command"
          class="mono"
          spellcheck={false}
          value={check.command}
          onInput={(event) => onChange({ command: event.currentTarget.value })}
        />
        <button type="button" class="icon" aria-label="Remove check" onClick={onRemove}>
          <Trash2 size={15} />
        </button>
      </div>
      <div class="row details">
        <label>
          In{" "}
          <input
            class="mono"
            value={check.dir}
            onInput={(event) => onChange({ dir: event.currentTarget.value })}
          />
        </label>
        <label class="paths">
          For paths
          <input
            class="mono"
            placeholder="all in that directory"
            value={check.paths.join(" ")}
            onInput={(event) => onChange({ paths: event.currentTarget.value.split(" ") })}
          />
        </label>
        <label>
          Seconds
          <input
            type="number"
            min={1}
            value={check.timeout || ""}
            onInput={(event) => onChange({ timeout: Number(event.currentTarget.value) })}
          />
        </label>
      </div>
    </div>
  );
}
