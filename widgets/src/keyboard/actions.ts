import { toast, toastProblem } from "../app/Toasts";
import { currentProject, may, projects } from "../state/board";
import { allLabels, clearFilters, filteredCards, isFiltered } from "../state/filters";
import { undo } from "../state/moves";
import { openNotebook } from "../state/notebooks";
import { go, open, route, VIEWS } from "../state/route";
import { cursor, select, toggle } from "../state/selection";
import { type Card, PRIORITIES, type Role } from "../state/types";
import { onTickets } from "./ticketActions";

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
  ...VIEWS.map((view, index) => ({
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
