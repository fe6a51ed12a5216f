import { signal } from "@preact/signals";

const VIEWS = ["board", "pipeline", "graph", "sessions", "lessons"] as const;

/** Kept in the address, so that a reload stays in place. */
interface Route {
  view: (typeof VIEWS)[number];
  /** On the Sessions screen, 0 stands for all that are running. */
  ticket: number | null;
  project: string | null;
}

export type Overlay =
  | { name: "new-ticket"; column: "backlog" | "todo" }
  | { name: "ticket" | "review" | "merge" | "open-pull"; id: number }
  | { name: "add-project" }
  | { name: "project"; project: string; notes?: string[] }
  | { name: "settings" | "report" };

const address = new URLSearchParams(location.hash.slice(1));

export const route = signal<Route>({
  view: VIEWS.find((view) => view === address.get("view")) ?? "board",
  ticket: Number(address.get("ticket")) || null,
  project: address.get("project"),
});
export const overlay = signal<Overlay | null>(null);

export function go(change: Partial<Route>): void {
  const { view, ticket, project } = { ...route.peek(), ...change };
  route.value = { view, ticket, project };
  const parts = new URLSearchParams();
  if (view !== "board") parts.set("view", view);
  if (view === "sessions" && ticket) parts.set("ticket", String(ticket));
  if (project) parts.set("project", project);
  history.replaceState(null, "", location.pathname + location.search + (parts.size ? `#${parts}` : ""));
}

export function open(next: Overlay | null): void {
  overlay.value = next;
}

export function watchSession(ticket: number): void {
  open(null);
  go({ view: "sessions", ticket });
}
