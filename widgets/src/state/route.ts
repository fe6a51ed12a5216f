import { batch, signal } from "@preact/signals";

export const VIEWS = ["board", "inbox", "pipeline", "graph", "sessions", "lessons"] as const;
const TEXTS = ["search", "label", "priority", "kind", "shelf"] as const;
const STORED_AS = "felix-overlay";

/** Kept in the address, so that a reload stays in place. */
interface Route extends Record<(typeof TEXTS)[number], string> {
  view: (typeof VIEWS)[number];
  /** On the Sessions screen, 0 stands for all that are running. */
  ticket: number | null;
  project: string | null;
}

export type Overlay =
  | { name: "new-ticket"; column: "backlog" | "todo" }
  | { name: "ticket"; id: number; editing?: boolean }
  | { name: "review" | "race" | "merge" | "open-pull" | "terminal"; id: number }
  | { name: "labels"; ids: number[] }
  | { name: "palette"; text?: string }
  | { name: "project"; project: string; notes?: string[] }
  | { name: "add-project" | "settings" | "report" | "keys" | "people" };

const address = () => new URLSearchParams(location.hash.slice(1));

function routeInAddress(): Route {
  const given = address();
  return {
    view: VIEWS.find((view) => view === given.get("view")) ?? "board",
    ticket: Number(given.get("ticket")) || null,
    project: given.get("project"),
    ...(Object.fromEntries(TEXTS.map((name) => [name, given.get(name) ?? ""])) as Pick<
      Route,
      (typeof TEXTS)[number]
    >),
  };
}

function linkedTicket(): Overlay | null {
  const id = Number(address().get("open"));
  return Number.isInteger(id) && id > 0 ? { name: "ticket", id } : null;
}

export const route = signal(routeInAddress());
export const overlay = signal<Overlay | null>(linkedTicket());
/** The ticket whose page a small dialog has covered, and to which it returns. */
export const behind = signal<Extract<Overlay, { id: number }> | null>(null);
const SMALL = ["palette", "labels", "keys"];
let ownsHistory = false;
/** The address of the present entry, if a dialog made it and has closed. Going back would change nothing. */
let leftOver: string | null = null;
export const linkTo = (id: number, origin = location.origin) => `${origin}/#open=${id}`;

/** For a page that is Felix's own: an open dialog outlives a reload, and a pasted link is followed. */
export function keepPlace(): () => void {
  overlay.value ??= JSON.parse(sessionStorage.getItem(STORED_AS) ?? "null");
  const follow = () => {
    if (address().has("key") || address().has("code")) return;
    const [next, linked] = [routeInAddress(), linkedTicket()];
    // A link to a ticket names no project, and should not change the board behind it.
    route.value = linked ? { ...next, project: next.project ?? route.peek().project } : next;
    behind.value = null;
    overlay.value = linked;
  };
  const store = () => {
    const shown = overlay.peek();
    const isKept = shown && !["ticket", "palette", "keys"].includes(shown.name);
    sessionStorage.setItem(STORED_AS, JSON.stringify(isKept ? { ...shown, notes: undefined } : null));
  };
  const stopStoring = overlay.subscribe(store);
  // Going back closes a dialog, and does not leave the page. A pasted link makes an entry with no state.
  const back = () => {
    if (leftOver === location.href) history.back();
    else if (overlay.peek() && history.state?.felix && !history.state.dialog) {
      behind.value = null;
      open(null);
    }
    noteLeftOver();
  };
  ownsHistory = true;
  window.addEventListener("hashchange", follow);
  window.addEventListener("popstate", back);
  return () => {
    ownsHistory = false;
    window.removeEventListener("popstate", back);
    stopStoring();
    window.removeEventListener("hashchange", follow);
  };
}

function noteLeftOver(): void {
  leftOver = history.state?.dialog && !overlay.peek() ? location.href : null;
}

function writeAddress(): void {
  const { view, ticket, project, ...texts } = route.peek();
  const shown = overlay.peek();
  const given = {
    view: view !== "board" && view,
    ticket: view === "sessions" && ticket,
    project,
    ...texts,
    open: shown?.name === "ticket" && shown.id,
  };
  const parts = new URLSearchParams(
    Object.entries(given).flatMap(([name, value]) => (value ? [[name, String(value)]] : [])),
  );
  history.replaceState(
    history.state,
    "",
    location.pathname + location.search + (parts.size ? `#${parts}` : ""),
  );
  noteLeftOver();
}

/** Going back returns to the screen before. A closed dialog has left an entry that will do for that. */
function beginScreen(): void {
  if (history.state?.dialog) history.replaceState({ felix: true }, "");
  else history.pushState({ felix: true }, "");
}

export function go(change: Partial<Route>): void {
  if (ownsHistory && !overlay.peek() && change.view && change.view !== route.peek().view) beginScreen();
  route.value = { ...route.peek(), ...change };
  writeAddress();
}

export function open(next: Overlay | null): void {
  const shown = overlay.peek();
  if (next && !shown && ownsHistory && !history.state?.dialog) {
    history.replaceState({ felix: true }, "");
    history.pushState({ felix: true, dialog: true }, "");
  }
  const covered = shown && "id" in shown ? { ...shown, editing: false } : behind.peek();
  const returned = shown && SMALL.includes(shown.name) ? behind.peek() : null;
  batch(() => {
    behind.value = next && SMALL.includes(next.name) ? covered : null;
    overlay.value = next ?? returned;
  });
  writeAddress();
}

export function watchSession(ticket: number): void {
  open(null);
  go({ view: "sessions", ticket });
}
