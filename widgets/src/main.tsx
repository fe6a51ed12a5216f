import type { RenderProps } from "@anywidget/types";
import { effect } from "@preact/signals";
import { render } from "preact";
import { App } from "./app/App";
import { connect, lastEventIds } from "./state/board";
import { route } from "./state/route";
import { widgetTransport } from "./state/widget-transport";
import "./shared/theme.css";
import "./shared/controls.css";

type Traits = { selected_ticket: number | null; last_event_id: number };

const TRAIT_INTERVAL_MS = 400;

/** Notebook cells rerun on these traits, so they change at a pace that cells can follow. */
function syncTraits(model: RenderProps<Traits>["model"]): () => void {
  let timer: number | undefined;
  const send = () => {
    const { view, ticket } = route.peek();
    const selected = view === "sessions" ? ticket : null;
    const lastId = (selected && lastEventIds.peek().get(selected)) || 0;
    timer = undefined;
    if (model.get("selected_ticket") === selected && model.get("last_event_id") === lastId) return;
    model.set("selected_ticket", selected);
    model.set("last_event_id", lastId);
    model.save_changes();
    timer = window.setTimeout(send, TRAIT_INTERVAL_MS);
  };
  const stops = [
    effect(() => {
      route.value;
      window.clearTimeout(timer);
      send();
    }),
    effect(() => {
      lastEventIds.value;
      if (timer === undefined) send();
    }),
  ];
  return () => {
    window.clearTimeout(timer);
    for (const stop of stops) stop();
  };
}

export default {
  render({ model, el }: RenderProps<Traits>) {
    let stopSyncing = () => {};
    const disconnect = connect(widgetTransport(model), () => {
      stopSyncing();
      stopSyncing = syncTraits(model);
    });
    render(<App />, el);
    return () => {
      stopSyncing();
      disconnect();
      render(null, el);
    };
  },
};
