import { Code, ExternalLink, Play, Square, SquareTerminal } from "lucide-preact";
import { useState } from "preact/hooks";
import { isOnThisMachine } from "../shared/address";
import { Problem } from "../shared/Field";
import { useAction } from "../shared/hooks";
import { Select } from "../shared/Select";
import { isMember } from "../state/board";
import { call } from "../state/connection";
import { open } from "../state/route";
import type { Ticket } from "../state/types";

const STORED_AS = "felix-editor";
const EDITORS: Record<string, string> = {
  "VS Code": "vscode://file",
  Cursor: "cursor://file",
  Zed: "zed://file",
  IntelliJ: "idea://open?file=",
  PyCharm: "pycharm://open?file=",
};

export function Worktree({ ticket }: { ticket: Ticket }) {
  const { id, worktree, dev_url: url } = ticket;
  const { busy, error, run } = useAction();
  return (
    <section aria-label="Worktree">
      <h3>Worktree</h3>
      {worktree && (
        <div class="row tools">
          <button type="button" onClick={() => open({ name: "terminal", id })}>
            <SquareTerminal size={14} /> Terminal
          </button>
          {isOnThisMachine && <EditorLink path={worktree} />}
          {isMember.value && (
            <button
              type="button"
              disabled={busy}
              onClick={() => run(() => call(url ? "stop_dev_server" : "start_dev_server", { id }))}
            >
              {url ? <Square size={11} fill="currentColor" /> : <Play size={13} />}
              {url ? "Stop the dev server" : busy ? "Starting…" : "Start the dev server"}
            </button>
          )}
          <DevLink url={url} />
        </div>
      )}
      <Problem text={error} />
      <dl class="places">
        <dt>Branch</dt>
        <dd>{ticket.branch}</dd>
        <dt>Path</dt>
        <dd>{worktree ?? "removed"}</dd>
      </dl>
    </section>
  );
}

export function DevLink({ url }: { url: string | null }) {
  if (!url) return null;
  const { host } = new URL(url);
  return isOnThisMachine ? (
    <a class="badge link" href={url} target="_blank" rel="noreferrer">
      <ExternalLink size={12} /> {host}
    </a>
  ) : (
    <span class="badge">{host} on the server</span>
  );
}

function EditorLink({ path }: { path: string }) {
  const [editor, setEditor] = useState(localStorage.getItem(STORED_AS) ?? "VS Code");
  return (
    <span class="joined">
      <a class="button" href={`${EDITORS[editor]}${path.split("/").map(encodeURIComponent).join("/")}`}>
        <Code size={14} /> Open in {editor}
      </a>
      <Select
        label="Editor"
        value={editor}
        options={Object.keys(EDITORS)}
        onChange={(chosen) => {
          localStorage.setItem(STORED_AS, chosen);
          setEditor(chosen);
        }}
      />
    </span>
  );
}
