import { toast, toastProblem } from "../app/Toasts";
import { archive, prioritise, remove, restore } from "../organising/changes";
import { call, currentProject, may, projects } from "../state/board";
import { allLabels, clearFilters, filteredCards, isFiltered } from "../state/filters";
import { moveAll, undo } from "../state/moves";
import { openNotebook } from "../state/notebooks";
import { go, open, route, watchSession } from "../state/route";
import { cursor, select, toggle } from "../state/selection";
import { type Card, COLUMNS, PRIORITIES, type Priority, type Role, type Ticket } from "../state/types";
import { copyLink } from "../ticket/link";

/** What the keys, the palette and the help all offer. */
export interface Action {
  label: string;
  key?: string;
  role?: Role;
  /** Whether it acts on tickets, and on how many. */
  takes?: "one" | "many";
  /** Why it cannot be done to these. */
  refusal?: (first: Card) => string | false | null;
  run: (tickets: Card[], first: Card) => unknown;
}

const SCREENS = ["board", "inbox", "pipeline", "graph", "sessions", "lessons"] as const;
const noWorktree = ({ id, branch, column }: Card) =>
  (!branch || column === "done") && `#${id} has no worktree.`;

async function askForSpec({ id }: Card): Promise<void> {
  await call("choose_for_ticket", { id, changes: { spec: true } });
  await call("move_ticket", { id, column: "in_progress" });
  toast(`#${id} is getting a spec.`, "done");
}

async function approve({ id, stage }: Card): Promise<void> {
  if (stage === "race") return open({ name: "race", id });
  const { gate, run_id, purpose } = await call<Ticket>("show_ticket", { id });
  const hasEdits = Object.keys(sessionStorage).some((name) =>
    name.includes(`-${run_id}-${stage}-${gate?.length}`),
  );
  // Proposed tickets are chosen from, and edits must not be dropped.
  if (purpose !== "build" || hasEdits) {
    open({ name: "ticket", id });
    return toast(
      hasEdits ? "You have edited it. Approve it there, with your edits." : "Choose the tickets to add.",
    );
  }
  await call("approve_ticket", { id, version: gate?.length });
  toast(`Approved the ${stage} of #${id}.`, "done");
}

const onTickets = (): Action[] => [
  { label: "Open", key: "o", takes: "one", run: (_, { id }) => open({ name: "ticket", id }) },
  {
    label: "Edit",
    key: "i",
    role: "member",
    takes: "one",
    run: (_, { id }) => open({ name: "ticket", id, editing: true }),
  },
  {
    label: "Have a spec written",
    key: "s",
    role: "member",
    takes: "one",
    refusal: ({ id, stage, review, activity, purpose }) =>
      purpose !== "build" ||
      review ||
      (stage && !["prepare", "explore"].includes(stage)) ||
      activity === "approval"
        ? `#${id} is past the point where a spec is written.`
        : null,
    run: (_, card) => askForSpec(card),
  },
  {
    label: "Approve",
    key: "a",
    role: "member",
    takes: "one",
    refusal: ({ id, activity }) => activity !== "approval" && `#${id} is not waiting for approval.`,
    run: (_, card) => approve(card),
  },
  {
    label: "Watch the session",
    key: "w",
    takes: "one",
    refusal: ({ id, run_id, activity }) => !run_id && !activity && `#${id} has not run yet.`,
    run: (_, { id }) => watchSession(id),
  },
  {
    label: "Read the diff",
    key: "d",
    takes: "one",
    refusal: ({ id, branch }) => !branch && `#${id} has no changes yet.`,
    run: (_, { id }) => open({ name: "review", id }),
  },
  {
    label: "Terminal",
    key: "t",
    takes: "one",
    refusal: noWorktree,
    run: (_, { id }) => open({ name: "terminal", id }),
  },
  { label: "Copy the link", key: "y", takes: "one", run: (_, { id }) => copyLink(id) },
  {
    label: "Labels…",
    key: "b",
    role: "member",
    takes: "many",
    run: (all) => open({ name: "labels", ids: all.map(({ id }) => id) }),
  },
  {
    label: "Move to…",
    key: "m",
    role: "member",
    takes: "many",
    run: () => open({ name: "palette", text: "Move to " }),
  },
  {
    label: "Priority…",
    key: "p",
    role: "member",
    takes: "many",
    run: () => open({ name: "palette", text: "Priority: " }),
  },
  ...(["backlog", "todo", "in_progress", "in_review", "done"] as const).map(
    (column): Action => ({
      label: `Move to ${COLUMNS[column]}`,
      role: "member",
      takes: "many",
      run: (all) => moveAll(all, column),
    }),
  ),
  ...Object.entries(PRIORITIES).map(
    ([priority, text]): Action => ({
      label: `Priority: ${text}`,
      role: "member",
      takes: "many",
      run: (all) => prioritise(all, priority as Priority),
    }),
  ),
  ...(
    [
      ["Pause", "pause_ticket", ({ activity }: Card) => activity !== "running" && activity !== "queued"],
      [
        "Resume",
        "resume_ticket",
        ({ activity, column }: Card) => activity !== "paused" && column !== "blocked",
      ],
    ] as const
  ).map(
    ([label, command, isOff]): Action => ({
      label,
      role: "member",
      takes: "one",
      refusal: (card) => isOff(card) && "Not now.",
      run: (_, { id }) => call(command, { id }),
    }),
  ),
  {
    label: "Archive or restore",
    key: "e",
    role: "member",
    takes: "many",
    run: (all, { shelf }) => (shelf ? restore : archive)(all),
  },
  { label: "Delete", key: "Delete", role: "member", takes: "many", run: remove },
];

const onTheBoard = (): Action[] => [
  {
    label: "New ticket",
    key: "n",
    role: "member",
    run: () => projects.peek().length && open({ name: "new-ticket", column: "backlog" }),
  },
  { label: "Undo", key: "z", role: "member", run: () => undo() },
  {
    label: "Select this card",
    key: "x",
    role: "member",
    run: () => cursor.peek() && toggle(cursor.peek() ?? 0),
  },
  {
    label: "Select all that are shown",
    key: "*",
    role: "member",
    run: () => select(filteredCards.peek().map(({ id }) => id)),
  },
  ...SCREENS.map((view, index) => ({
    label: `Go to the ${view}`,
    key: String(index + 1),
    run: () => go({ view }),
  })),
  {
    label: "Go to the history",
    run: () => openNotebook("history", currentProject.peek() ? { project: route.peek().project } : {}),
  },
  ...(projects.peek().length > 1 ? [...projects.peek().map(({ name }) => name), null] : []).map(
    (project) => ({
      label: project ? `Show the project ${project}` : "Show all projects",
      run: () => go({ project }),
    }),
  ),
  ...["archived", "deleted"].map((shelf) => ({
    label: `Show ${shelf} tickets`,
    run: () => go({ view: "board", shelf }),
  })),
  ...allLabels
    .peek()
    .map((label) => ({ label: `Filter by the label ${label}`, run: () => go({ view: "board", label }) })),
  ...Object.keys(PRIORITIES).map((priority) => ({
    label: `Filter by ${priority} priority`,
    run: () => go({ view: "board", priority }),
  })),
  ...(isFiltered.peek() ? [{ label: "Clear the filters", run: clearFilters }] : []),
  { label: "Download a report", run: () => open({ name: "report" }) },
  { label: "Add a project", role: "admin", run: () => open({ name: "add-project" }) },
  { label: "Settings", role: "admin", run: () => open({ name: "settings" }) },
  { label: "People and sign-out", run: () => open({ name: "people" }) },
  { label: "Show the keys", key: "?", run: () => open({ name: "keys" }) },
];

export const actions = () => [...onTickets(), ...onTheBoard()].filter(({ role }) => may(role ?? "viewer"));

export function whyNot({ takes, refusal }: Action, tickets: Card[]): string | null {
  const [first] = tickets;
  if (!takes) return null;
  if (!first) return "Choose a card first, with j and k.";
  return takes === "one" && tickets.length > 1
    ? "That takes one ticket at a time."
    : refusal?.(first) || null;
}

export async function perform(action: Action, tickets: Card[]): Promise<void> {
  const refusal = whyNot(action, tickets);
  if (refusal) return toast(refusal);
  await Promise.resolve(action.run(tickets, tickets[0] as Card)).catch(toastProblem);
}
