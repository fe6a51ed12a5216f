import { computed, signal } from "@preact/signals";
import { route } from "./route";
import type { Card, Me, Project, Role, Status } from "./types";

export const locked = signal(false);
export const me = signal<Me | null>(null);
export const status = signal<Status | null>(null);
export const projects = signal<Project[]>([]);
export const cards = signal(new Map<number, Card>());
export const lastEventIds = signal(new Map<number, number>());
/** The same, but a stream of output moves it only every few seconds. */
export const lastStepIds = signal(new Map<number, number>());
export const doing = signal(new Map<number, string>());
export const cloning = signal<{ project: string; phase: string; percent: number } | null>(null);
export const trying = signal<{ project: string; command: string } | null>(null);
export const lessonChanges = signal(0);
export const snapshots = signal(0);

const ROLES: Role[] = ["viewer", "member", "admin"];
/** Only to hide what would be refused. The command table decides. */
export const may = (role: Role) => ROLES.indexOf(me.value?.role ?? "viewer") >= ROLES.indexOf(role);
export const isMember = computed(() => may("member"));
export const isAdmin = computed(() => may("admin"));
export const currentProject = computed(() => projects.value.find(({ name }) => name === route.value.project));
export const canRun = computed(() =>
  Boolean(
    status.value?.keys.anthropic.source ||
      status.value?.settings.use_cli_login ||
      /^(codex|aider|ollama)\b/.test(status.value?.settings.model ?? ""),
  ),
);
export const visibleCards = computed(() => {
  const name = currentProject.value?.name;
  return [...cards.value.values()].filter((card) => !card.shelf && (!name || card.project === name));
});

/** Runs that have a session and no card: repairs, entrants in races, and records from CI. */
export const cardlessRuns = computed(() => {
  const name = currentProject.value?.name;
  return [...cards.value.values()].filter(
    ({ shelf, project }) =>
      shelf === "ops" || ((shelf === "race" || shelf === "ci") && (!name || project === name)),
  );
});
