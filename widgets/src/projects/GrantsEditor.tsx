import { Checkbox } from "../shared/Checkbox";
import { Field } from "../shared/Field";
import { lines } from "../shared/format";
import type { Grants } from "../state/types";

const LISTS = [
  { name: "read", label: "Readable paths", placeholder: "/data/fixtures" },
  { name: "env", label: "Environment variables", placeholder: "DATABASE_URL" },
  { name: "copies", label: "Files to copy in", placeholder: ".env" },
  { name: "ports", label: "Ports of localhost", placeholder: "5432" },
  { name: "sockets", label: "Unix sockets", placeholder: "/run/redis.sock" },
] as const;

const SWITCHES = [
  { name: "network", label: "Give every command the network, not only setup" },
  { name: "serial_tests", label: "Run one ticket's commands at a time, as they share a service" },
] as const;

/** Blank lines are kept while the user types, and dropped here. */
export function tidyGrants(grants: Grants): Grants {
  return {
    ...grants,
    ...Object.fromEntries(LISTS.map(({ name }) => [name, lines(grants[name].join("\n"))])),
  };
}

export function GrantsEditor({ grants, onChange }: { grants: Grants; onChange: (grants: Grants) => void }) {
  const granted = Object.values(tidyGrants(grants)).flat().filter(Boolean).length;
  return (
    <details class="grants">
      <summary>Sandbox grants{granted > 0 && ` (${granted})`}</summary>
      <div class="grant-lists">
        {LISTS.map(({ name, label, placeholder }) => (
          <Field
            key={name}
            label={label}
            placeholder={`One a line: ${placeholder}`}
            value={grants[name].join("\n")}
            onChange={(text) => onChange({ ...grants, [name]: text.split("\n") })}
            rows={2}
            mono
          />
        ))}
      </div>
      {SWITCHES.map(({ name, label }) => (
        <Checkbox
          key={name}
          checked={grants[name]}
          onChange={(checked) => onChange({ ...grants, [name]: checked })}
        >
          {label}
        </Checkbox>
      ))}
    </details>
  );
}
