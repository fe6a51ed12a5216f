/** As the `events` command takes it. */
export interface EventFilter {
  run_id?: number | null;
  kinds?: string[];
  stage?: string;
  search?: string;
  since?: number;
  until?: number;
  folded?: number[];
}

export const KINDS: Record<string, string[]> = {
  Messages: ["text", "thinking", "report", "reply"],
  Edits: ["edit"],
  "Reads and searches": ["read", "search"],
  Commands: ["command", "output", "exit"],
  "Checks and verdicts": ["check", "verdict"],
  Prompts: ["prompt", "lessons"],
  Problems: ["tool_error", "paused", "waiting", "blocked", "stopped"],
};

export const narrows = ({ kinds, stage, search, since }: EventFilter) =>
  Boolean(kinds || stage || search || since);
