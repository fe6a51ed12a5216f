import type { RenderProps } from "@anywidget/types";
import { render } from "preact";
import { App } from "./app/App";
import { showCount } from "./inbox/needs";
import { connectDirectly, HAS_SOCKET } from "./notebook/direct";
import { drawEarly, IS_DRAWN_EARLY } from "./notebook/early";
import { Gate } from "./notebook/Gate";
import { syncTraits, type Traits } from "./notebook/traits";
import { Runs } from "./sessions/Runs";
import { lastStepIds, me } from "./state/board";
import { connect } from "./state/connection";
import { route } from "./state/route";
import { widgetTransport } from "./state/widget-transport";
import "./shared/theme.css";
import "./shared/controls.css";

type Model = RenderProps<Traits>["model"];

function boardTraits(): Partial<Traits> {
  const { view, ticket } = route.value;
  const selected = (view === "sessions" && ticket) || null;
  return { selected_ticket: selected, last_event_id: (selected && lastStepIds.value.get(selected)) || 0 };
}

function runTraits(model: Model): Partial<Traits> {
  return {
    last_event_id: Math.max(0, ...model.get("runs").map(([, ticket]) => lastStepIds.value.get(ticket) ?? 0)),
  };
}

/** marimo gives each widget a shadow root. Jupyter does not, and its styles and ours would mix. */
function isolated(el: HTMLElement, styles: string): HTMLElement {
  if (!styles) return el;
  const [style, inside] = [document.createElement("style"), document.createElement("div")];
  style.textContent = styles;
  el.appendChild(document.createElement("div")).attachShadow({ mode: "open" }).append(style, inside);
  return inside;
}

function mount(model: Model, root: HTMLElement): () => void {
  const [view, transport, isServed] = [model.get("view"), widgetTransport(model), model.get("is_served")];
  if (view === "gate") {
    const open = () => {
      model.set("opened", true);
      model.save_changes();
    };
    if (isServed) render(<Gate transport={transport} onOpen={open} />, root);
    return transport.close;
  }
  if (HAS_SOCKET) connectDirectly(transport);
  const disconnect = HAS_SOCKET ? transport.close : connect(transport);
  let stopSyncing = () => {};
  const stopWatching = me.subscribe(async (visitor) => {
    if (!visitor) return;
    // Cells show nothing until the widget too has been given the key.
    if (HAS_SOCKET) await transport.subscribe(() => {}).catch(() => {});
    stopSyncing();
    stopSyncing = syncTraits(model, view === "board" ? boardTraits : () => runTraits(model));
  });
  if (view === "runs") render(<Runs runs={model.get("runs")} isServed={isServed} />, root);
  else if (!IS_DRAWN_EARLY) render(<App isServed={isServed} />, root);
  else showCount(); // marimo has just set a title of its own.
  return () => {
    stopWatching();
    stopSyncing();
    disconnect();
  };
}

if (IS_DRAWN_EARLY) drawEarly();

export default {
  render({ model, el }: RenderProps<Traits>) {
    const root = isolated(el, model.get("styles"));
    const unmount = mount(model, root);
    return () => {
      unmount();
      render(null, root);
    };
  },
};
