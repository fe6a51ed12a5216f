import type { Terminal } from "@xterm/xterm";
import { useEffect, useRef, useState } from "preact/hooks";
import { Problem } from "../shared/Field";
import { call } from "../state/connection";

const THEME = {
  background: "#14161a",
  foreground: "#e7e8ec",
  cursor: "#a3a9ff",
  selectionBackground: "#3a3f73",
};

let loading: Promise<{ xterm: typeof import("./xterm"); css: string }> | null = null;

/** Through the transport, because plain `marimo run` serves no file of ours. */
function load() {
  loading ??= Promise.all(["terminal.js", "terminal.css"].map((name) => call<string>("bundle", { name })))
    .then(async ([code = "", css = ""]) => ({
      xterm: await import(URL.createObjectURL(new Blob([code], { type: "text/javascript" }))),
      css,
    }))
    .catch((error) => {
      loading = null;
      throw error;
    });
  return loading;
}

/** Gives its terminal to `drive`, which must stop when the signal is aborted. */
export function Screen({ drive }: { drive: (terminal: Terminal, ended: AbortSignal) => Promise<void> }) {
  const host = useRef<HTMLDivElement>(null);
  const [css, setCss] = useState<string | null>(null);
  const [error, setError] = useState<string | null>(null);
  useEffect(() => {
    const ended = new AbortController();
    const start = async () => {
      const { xterm, css } = await load();
      if (ended.signal.aborted || !host.current) return;
      setCss(css);
      const fontFamily = getComputedStyle(host.current).fontFamily;
      const terminal = new xterm.Terminal({
        theme: THEME,
        fontFamily,
        fontSize: 13,
        scrollback: 10_000,
        minimumContrastRatio: 4.5,
      });
      const fit = new xterm.FitAddon();
      terminal.loadAddon(fit);
      terminal.open(host.current);
      fit.fit();
      const resizing = new ResizeObserver(() => fit.fit());
      resizing.observe(host.current);
      ended.signal.addEventListener("abort", () => {
        resizing.disconnect();
        terminal.dispose();
      });
      await drive(terminal, ended.signal);
    };
    start().catch((failure) => ended.signal.aborted || setError(failure.message));
    return () => ended.abort();
  }, []);
  return (
    <>
      <Problem text={error} />
      <div class="screen">
        {css ? <style>{css}</style> : !error && <p role="status">Opening the terminal…</p>}
        <div ref={host} />
      </div>
    </>
  );
}
