import type { AnyModel } from "@anywidget/types";
import { effect } from "@preact/signals";

export type Traits = {
  view: "board" | "runs" | "gate";
  styles: string;
  is_served: boolean;
  runs: [number, number][];
  opened: boolean;
  selected_ticket: number | null;
  last_event_id: number;
};

const INTERVAL_MS = 700;

/** Notebook cells rerun on traits, so `last_event_id` changes at a pace that cells can follow. */
export function syncTraits(model: AnyModel<Traits>, read: () => Partial<Traits>): () => void {
  let timer: number | undefined;
  let wanted: Partial<Traits> = {};
  const differs = (name: keyof Traits) => name in wanted && model.get(name) !== wanted[name];
  const send = () => {
    window.clearTimeout(timer);
    timer = undefined;
    const names = (Object.keys(wanted) as (keyof Traits)[]).filter(differs);
    if (!names.length) return;
    for (const name of names) model.set(name, wanted[name] as never);
    model.save_changes();
    timer = window.setTimeout(send, INTERVAL_MS);
  };
  const stop = effect(() => {
    wanted = read();
    if (timer === undefined || differs("selected_ticket")) send();
  });
  return () => {
    window.clearTimeout(timer);
    stop();
  };
}
