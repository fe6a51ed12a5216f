export interface Review {
  state: "branch" | "ready" | "open" | "closed" | "merged";
  base: string;
  proven: string;
  head: string;
  draft?: boolean;
  behind?: boolean;
  approval?: "approved" | "changes_requested" | null;
  ci?: "pending" | "passed" | "failed" | null;
  waiting?: number;
  from_strangers?: number;
  unsubmitted?: boolean;
  conflicts?: string[];
  collides_with?: number[];
  problem?: string | null;
  version?: number;
}

export interface Policy {
  spec: boolean;
  plan: boolean;
  autopilot: boolean;
  most_open: number | null;
  open_pulls: "auto" | "draft" | "click";
  fix_ci: boolean;
  resolve_conflicts: boolean;
  revise_on_review: boolean;
  ticket_on_failure: boolean;
  model: string | null;
  stage_models: Record<string, string>;
}

export interface Published {
  number: number;
  cause: "first" | "comments" | "request" | "by_hand" | "ci" | "conflict" | "stack" | "update";
  commit: string;
  at: number;
  request?: string | null;
  summary?: string;
}

export interface Comment {
  id: string;
  thread: string;
  origin: "inline" | "review" | "conversation" | "board";
  author: string;
  body: string;
  at: number;
  url: string | null;
  path: string | null;
  line: number | null;
  side: "old" | "new";
  hunk: string | null;
  outdated: boolean;
  can_write: boolean;
  taken_in: number | null;
  state: "reply" | "taken" | "resolved" | "dismissed" | "waiting" | "stranger";
}

export interface ChangedFile {
  path: string;
  old_path: string;
  status: string;
  added: number;
  removed: number;
  binary: boolean;
}

export interface Diff {
  old: string;
  new: string;
  files: ChangedFile[];
}

/** The sign, the old and new line numbers, and the text as pairs of style and characters. */
export type DiffLine = [string, number | null, number | null, [string, string][]];

export interface Lesson {
  id: number;
  text: string;
  topics: string;
  pinned: boolean;
  sources: { author: string; quote: string; ticket_id: number | null; url: string | null }[];
  replaced_by: number | null;
}
