import { batch } from "@preact/signals";
import {
  cards,
  cloning,
  doing,
  lastEventIds,
  lastStepIds,
  lessonChanges,
  locked,
  me,
  projects,
  snapshots,
  status,
  trying,
} from "./board";
import { takeKeyFromAddress } from "./key";
import { route } from "./route";
import { Locked, type Transport } from "./transport";
import type { Change } from "./types";

let transport: Transport;
let held: Change[] | null = null;
let unseen: Change[] = [];
const unseenStreams = new Map<number, Change & { type: "events" }>();
const UNSEEN_MS = 1000;

export const call = <Result>(command: string, args?: object) => transport.call<Result>(command, args);
export const revive = (missed: number) => transport.revive(missed);
export const ping = () => transport.ping();

export function connect(over: Transport): () => void {
  transport = over;
  const takeKey = () => takeKeyFromAddress((code) => call("redeem", { code }));
  const onAddress = async () => (await takeKey()) && subscribe();
  window.addEventListener("hashchange", onAddress);
  document.addEventListener("visibilitychange", catchUp);
  takeKey().then(subscribe);
  return () => {
    window.removeEventListener("hashchange", onAddress);
    document.removeEventListener("visibilitychange", catchUp);
    over.close();
  };
}

export async function subscribe(): Promise<boolean> {
  try {
    me.value = await transport.subscribe(receive);
    locked.value = false;
  } catch (error) {
    // If Felix is out of reach, the banner says so, and the transport comes back by itself.
    if (error instanceof Locked) locked.value = true;
    return false;
  }
  return true;
}

/** While a card is in the hand, the drag library owns the page. Returns the release. */
export function holdChanges(): () => void {
  held ??= [];
  return () => {
    const changes = held ?? [];
    held = null;
    receive(changes);
  };
}

function receive(changes: Change[]): void {
  if (held) held = held.concat(changes);
  else if (document.hidden && snapshots.peek()) putOff(changes);
  else batch(() => changes.forEach(apply));
}

/** A tab that is out of sight keeps its title's count true, and leaves streams until it is looked at. */
function putOff(changes: Change[]): void {
  if (!unseen.length) setTimeout(catchUp, UNSEEN_MS);
  unseen = unseen.concat(changes);
}

function catchUp(): void {
  const isStream = (change: Change) => document.hidden && change.type === "events";
  for (const change of unseen) {
    if (change.type !== "events" || !isStream(change)) continue;
    const earlier = unseenStreams.get(change.ticket_id);
    unseenStreams.set(change.ticket_id, {
      ...change,
      is_step: true,
      doing: change.doing ?? earlier?.doing ?? null,
    });
  }
  const due = [
    ...(document.hidden ? [] : unseenStreams.values()),
    ...unseen.filter((change) => !isStream(change)),
  ];
  if (!document.hidden) unseenStreams.clear();
  unseen = [];
  batch(() => due.forEach(apply));
}

function apply(change: Change): void {
  if (change.type === "snapshot") {
    cards.value = new Map(change.cards.map((card) => [card.id, card]));
    snapshots.value++;
    // The demo's other project is only there for its charts.
    if (snapshots.peek() === 1 && change.status.settings.demo && !route.peek().project)
      route.value = { ...route.peek(), project: change.projects[0]?.name ?? null };
  } else if (change.type === "cards") {
    const next = new Map(cards.peek());
    for (const card of change.cards) next.set(card.id, card);
    cards.value = next;
  } else if (change.type === "events") {
    lastEventIds.value = new Map(lastEventIds.peek()).set(change.ticket_id, change.last_id);
    if (change.is_step) lastStepIds.value = new Map(lastStepIds.peek()).set(change.ticket_id, change.last_id);
    if (change.doing) doing.value = new Map(doing.peek()).set(change.ticket_id, change.doing);
  } else if (change.type === "cloning") {
    cloning.value = change;
  } else if (change.type === "people") {
    ping().then(
      (found) => {
        me.value = found;
      },
      () => {},
    );
  } else if (change.type === "locked") {
    locked.value = true;
    cards.value = new Map();
  } else if (change.type === "trial") {
    trying.value = change;
  }
  if (change.type === "lessons" || change.type === "snapshot") lessonChanges.value++;
  if ("projects" in change) projects.value = change.projects;
  if ("status" in change) status.value = change.status;
}
