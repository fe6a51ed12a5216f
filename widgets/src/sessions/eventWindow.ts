import { signal } from "@preact/signals";
import { toastProblem } from "../app/Toasts";
import { lastEventIds } from "../state/board";
import { call } from "../state/connection";
import type { RunEvent } from "../state/types";
import type { EventFilter } from "./filter";

const MOST_FOLDS = 200;
const TRICKLE_MS = 200; // Lines that come slowly are fetched a few at a time.
const PAGE = 150;
const LARGEST = 4 * PAGE;

/** A sliding window over a ticket's events. Any of them can be reached, and few are ever held. */
export class EventWindow {
  readonly view = signal<{ events: RunEvent[]; hasEarlier: boolean; hasLater: boolean } | null>(null);
  readonly folded = signal(new Set<number>());
  private turn = Promise.resolve();
  private isCatchingUp = false;

  constructor(
    private readonly ticket: number,
    private only: EventFilter,
  ) {}

  showFrom = (id: number) =>
    this.inTurn(async () => {
      const [earlier, later] = await Promise.all([this.fetch({ before: id }), this.fetch({ after: id - 1 })]);
      this.view.value = {
        events: [...earlier, ...later],
        hasEarlier: earlier.length === PAGE,
        hasLater: later.length === PAGE,
      };
    });

  /** What lies above the stage or command stays as it is, so the reader keeps their place. */
  toggleFold = (id: number) =>
    this.inTurn(async () => {
      const folded = new Set(this.folded.peek());
      if (!folded.delete(id)) folded.add(id);
      this.only = { ...this.only, folded: [...folded].slice(-MOST_FOLDS) };
      const later = await this.fetch({ after: id });
      const view = this.view.peek();
      if (view) this.view.value = { ...view, events: view.events.filter((event) => event.id <= id) };
      this.folded.value = new Set(this.only.folded);
      this.append(later);
    });

  showEnd = () =>
    this.inTurn(async () => {
      const events = await this.fetch({});
      this.view.value = { events, hasEarlier: events.length === PAGE, hasLater: false };
    });

  showStart = () =>
    this.inTurn(async () => {
      const events = await this.fetch({ after: 0 });
      this.view.value = { events, hasEarlier: false, hasLater: events.length === PAGE };
    });

  showEarlier = () =>
    this.inTurn(async () => {
      const view = this.view.peek();
      if (!view?.hasEarlier) return;
      const earlier = await this.fetch({ before: view.events[0]?.id });
      const events = [...earlier, ...view.events];
      const hasLater = view.hasLater || events.length > LARGEST;
      this.view.value = { events: events.slice(0, LARGEST), hasEarlier: earlier.length === PAGE, hasLater };
    });

  showLater = () => this.inTurn(async () => this.append(await this.fetchLater()));

  /** New events have been stored. A reader who has scrolled up keeps their place. */
  catchUp(isFollowing: () => boolean): void {
    if (this.isCatchingUp) return;
    this.isCatchingUp = true;
    this.inTurn(async () => {
      this.isCatchingUp = false;
      const view = this.view.peek();
      if (view && !isFollowing()) {
        this.view.value = { ...view, hasLater: true };
        return;
      }
      const isNear = (lastEventIds.peek().get(this.ticket) ?? 0) - (view?.events.at(-1)?.id ?? 0) < LARGEST;
      const later = view && isNear && (await this.fetchLater());
      if (!later || later.length === PAGE) return void this.showEnd();
      this.append(later);
      await new Promise((resolve) => setTimeout(resolve, TRICKLE_MS));
    });
  }

  private append(later: RunEvent[]): void {
    const view = this.view.peek();
    const events = [...(view?.events ?? []), ...later];
    const hasEarlier = Boolean(view?.hasEarlier) || events.length > LARGEST;
    this.view.value = { events: events.slice(-LARGEST), hasEarlier, hasLater: later.length === PAGE };
  }

  private fetchLater = () => this.fetch({ after: this.view.peek()?.events.at(-1)?.id ?? 0 });

  private fetch = (from: object) =>
    call<RunEvent[]>("events", { ticket_id: this.ticket, limit: PAGE, only: this.only, ...from });

  private inTurn(step: () => Promise<void>): Promise<void> {
    this.turn = this.turn.then(step).catch(toastProblem);
    return this.turn;
  }
}
