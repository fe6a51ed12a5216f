import { render } from "preact";
import { App } from "../app/App";
import { connectDirectly, HAS_SOCKET } from "./direct";

/** marimo takes a second or more to show a widget, and the board fills the window anyway. */
export const IS_DRAWN_EARLY = HAS_SOCKET && location.pathname === "/";

export function drawEarly(): void {
  connectDirectly();
  const [styles, root] = [document.createElement("link"), document.createElement("div")];
  styles.rel = "stylesheet";
  styles.href = new URL("board.css", import.meta.url).href;
  styles.onload = () => render(<App isServed />, root);
  const host = document.createElement("felix-board");
  host.attachShadow({ mode: "open" }).append(styles, root);
  const show = () => document.body.prepend(host);
  if (document.readyState === "loading") document.addEventListener("readystatechange", show, { once: true });
  else show();
}
