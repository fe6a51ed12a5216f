import { toast } from "../app/Toasts";
import { archive, prioritise, remove, restore } from "../organising/changes";
import { call } from "../state/connection";
import { moveAll } from "../state/moves";
import { open, watchSession } from "../state/route";
import { type Card, COLUMNS, PRIORITIES, type Priority, type Ticket } from "../state/types";
import { copyLink } from "../ticket/link";
import type { Action } from "./actions";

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

export const onTickets = (): Action[] => [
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
