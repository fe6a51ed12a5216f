import { ChevronDown, ChevronsUp, ChevronUp } from "lucide-preact";
import { Select } from "../shared/Select";
import { isMember } from "../state/board";
import { PRIORITIES, type Priority } from "../state/types";
import "./organising.css";

const MARKS = { urgent: ChevronsUp, high: ChevronUp, low: ChevronDown };

export function PriorityMark({ priority }: { priority: Priority }) {
  if (priority === "normal") return null;
  const Icon = MARKS[priority];
  return (
    <span class={`priority ${priority}`}>
      <Icon size={13} /> {PRIORITIES[priority]}
    </span>
  );
}

export function PrioritySelect({
  value,
  onChange,
}: {
  value: Priority;
  onChange: (priority: Priority) => void;
}) {
  return (
    <Select
      label="Priority"
      value={value}
      disabled={!isMember.value}
      options={Object.entries(PRIORITIES).map(([priority, text]) => [priority, `${text} priority`])}
      onChange={onChange}
    />
  );
}
