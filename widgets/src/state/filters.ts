import { computed, effect, signal } from "@preact/signals";
import { cards, currentProject, snapshots } from "./board";
import { call } from "./connection";
import { go, route } from "./route";
import type { Card } from "./types";

const TYPING_MS = 120;
export const NO_FILTER = { search: "", label: "", priority: "", kind: "", shelf: "" };

/** Descriptions stay on the server, so it adds its matches to those that the titles give at once. */
const foundByServer = signal<{ search: string; ids: Set<number> } | null>(null);
export const searchWanted = signal(false);
const search = computed(() => route.value.search.trim().toLowerCase());
const textVersion = computed(() => {
  let sum = 0;
  if (search.value) for (const card of cards.value.values()) sum += card.revision;
  return `${snapshots.value} ${sum}`;
});

effect(() => {
  const text = search.value;
  if (!text || !textVersion.value || !snapshots.value) return;
  const timer = setTimeout(async () => {
    const ids = await call<number[]>("search_tickets", { text }).catch(() => []);
    if (search.peek() === text) foundByServer.value = { search: text, ids: new Set(ids) };
  }, TYPING_MS);
  return () => clearTimeout(timer);
});

export function titleMatcher(text: string): (card: Card) => boolean {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  return ({ id, title, labels }) => {
    const held = `${id} ${title} ${labels.join(" ")}`.toLowerCase();
    return words.every((word) => (/^#\d+$/.test(word) ? word === `#${id}` : held.includes(word)));
  };
}

export const isFiltered = computed(() =>
  (Object.keys(NO_FILTER) as (keyof typeof NO_FILTER)[]).some((name) => route.value[name]),
);
export const clearFilters = () => go(NO_FILTER);

export const filteredCards = computed(() => {
  const { label, priority, kind, shelf } = route.value;
  const project = currentProject.value?.name;
  const hasWords = titleMatcher(search.value);
  const found = foundByServer.value?.search === search.value ? foundByServer.value.ids : null;
  return [...cards.value.values()].filter(
    (card) =>
      (card.shelf ?? "") === shelf &&
      (!project || card.project === project) &&
      (!label || card.labels.includes(label)) &&
      (!priority || card.priority === priority) &&
      (!kind || card.kind === kind) &&
      (!search.value || found?.has(card.id) || hasWords(card)),
  );
});

export const allLabels = computed(() => {
  const labels = new Set<string>();
  for (const card of cards.value.values())
    if (!card.shelf) for (const label of card.labels) labels.add(label);
  return [...labels].sort((a, b) => a.localeCompare(b));
});
