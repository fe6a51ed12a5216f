import type { Choices, Version } from "./planning-types";
import type { Policy, Published, Review } from "./review-types";

export const COLUMNS = {
  backlog: "Backlog",
  todo: "To Do",
  in_progress: "In Progress",
  dev_complete: "Dev Complete",
  in_review: "In Review",
  done: "Done",
  blocked: "Blocked",
} as const;

export const PRIORITIES = { urgent: "Urgent", high: "High", normal: "Normal", low: "Low" } as const;

export type Priority = keyof typeof PRIORITIES;
export type Need = "approval" | "question" | "block" | "review";
export type Role = "viewer" | "member" | "admin";
export type ColumnId = keyof typeof COLUMNS;
export type Kind = "change" | "refactor" | "chore";
export type Proof = "proven" | "by_status" | "partly" | "preserved" | "unproven" | "stale";
export type Service = "anthropic" | "openai" | "github" | "notify";

export interface Me {
  name: string;
  role: Role;
}

export interface Card {
  id: number;
  project: string;
  title: string;
  kind: Kind;
  revision: number;
  column: ColumnId;
  position: number;
  cancelled: boolean;
  activity: "queued" | "running" | "paused" | "waiting" | "approval" | null;
  paused_until: number | null;
  pause_reason: string | null;
  run_id: number | null;
  stage: string | null;
  cycle: number;
  blocked_reason: string | null;
  branch: string | null;
  pr_url: string | null;
  proof: Proof | null;
  cost_usd: number;
  unpriced_tokens: number;
  entry: { model: string; passed: boolean; won: boolean | null } | null;
  review: Review | null;
  revising: boolean;
  notice: string | null;
  blocked_kind: string | null;
  purpose: "build" | "decompose" | "suggest" | "ops" | "entry";
  parent: number | null;
  spec: boolean | null;
  plan: boolean | null;
  model: string | null;
  after: number[];
  chain: string | null;
  follows: number | null;
  waits_for: number[];
  labels: string[];
  priority: Priority;
  shelf: "archived" | "deleted" | "ops" | "race" | "ci" | null;
  needs: Need | null;
  taken_by: string | null;
  dev_url: string | null;
}

export interface Evidence {
  proof: Proof;
  headline: string;
  rows: {
    number: number;
    criterion: string;
    test: string | null;
    before: string | null;
    after: string | null;
    note: string | null;
  }[];
  checks: { label: string; before: string; after: string }[];
  failing_on_base: string[];
  flaky: string[];
  retired: { test: string; reason: string }[];
  other_test_changes: string[];
  disclosures: string[];
}

export interface Ticket extends Card, Choices {
  description: string;
  criteria: string[];
  worktree: string | null;
  attachments: string[];
  has_race: boolean;
  gate: Version[] | null;
  unmergeable: string | null;
  way_on: string | null;
  evidence: Evidence | null;
  findings: { severity: string; path: string; line: number | null; text: string }[];
  handoff: Record<string, string>;
  doubts: string[];
  published: Published[];
  revision_under_way: number | null;
  lessons: { id: number; text: string }[];
}

export interface Check {
  command: string;
  role: "tests" | "lint";
  dir: string;
  paths: string[];
  timeout: number;
}

export interface Grants {
  read: string[];
  env: string[];
  copies: string[];
  ports: (number | string)[];
  sockets: string[];
  network: boolean;
  serial_tests: boolean;
}

export interface Project {
  name: string;
  source: string;
  github: string | null;
  branch: string;
  setup: string;
  dev: string;
  checks: Check[];
  grants: Grants;
  policy: Policy;
  notes?: string[];
}

export interface Status {
  keys: Record<
    Service,
    { source: "settings" | "environment" | null; ends_with: string; overrides_environment: boolean }
  >;
  settings: {
    model: string | null;
    stage_models: Record<string, string>;
    stronger_model: string | null;
    use_cli_login: boolean;
    ticket_cap_usd: number;
    ticket_cap_tokens: number;
    least_context_tokens: number;
    day_cap_usd: number;
    day_cap_tokens: number;
    command_seconds: number;
    silence_seconds: number;
    allow_unsandboxed: boolean;
    url: string | null;
    demo: boolean;
  };
  notify_problem: string | null;
  sandbox_problem: string | null;
  queue_paused_until: number | null;
  data: string;
}

export interface RunEvent {
  id: number;
  at: number;
  stage: string | null;
  cycle: number;
  kind: string;
  text: string;
  data: {
    by?: string;
    ok?: boolean | null;
    proof?: string;
    check?: string;
    seconds?: number;
    patch?: string;
    added?: number;
    removed?: number;
    tool?: string;
    way_on?: string;
    until?: number;
    url?: string;
  };
}

export type Change =
  | { type: "snapshot"; cards: Card[]; projects: Project[]; status: Status }
  | { type: "cards"; cards: Card[] }
  | { type: "projects"; projects: Project[] }
  | { type: "people" | "locked" }
  | { type: "lessons"; project: string }
  | { type: "status"; status: Status }
  | { type: "cloning"; project: string; phase: string; percent: number }
  | { type: "trial"; project: string; command: string }
  | { type: "events"; ticket_id: number; last_id: number; doing: string | null; is_step: boolean };

export const predecessors = ({ after, follows }: Card) => [
  ...new Set([...(follows ? [follows] : []), ...after]),
];
