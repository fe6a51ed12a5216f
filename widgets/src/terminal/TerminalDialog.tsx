import { Eye, Hand, ShieldCheck, ShieldOff } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { StateBadge } from "../board/Badges";
import { Dialog } from "../shared/Dialog";
import { Problem } from "../shared/Field";
import { useAction } from "../shared/hooks";
import { useFetched } from "../shared/useFetched";
import { cards, isAdmin, isMember, me } from "../state/board";
import { call } from "../state/connection";
import { open } from "../state/route";
import { attachShell, type Screenful, watchCommands } from "./drivers";
import { HandBack } from "./HandBack";
import { Screen } from "./Screen";
import "./terminal.css";

export function TerminalDialog({ id }: { id: number }) {
  const card = cards.value.get(id);
  const isMine = card?.taken_by === me.value?.name && isMember.value;
  const [version, setVersion] = useState(0);
  const asked = isMine ? { id, after: Number.MAX_SAFE_INTEGER, timeout: 0 } : null;
  const found = useFetched<Screenful | null>("read_terminal", asked, version).value;
  const shell = isMine && found && !found.has_ended ? found : null;
  const { busy, error, run } = useAction();
  const footer = useRef<HTMLElement>(null);
  const start = (command: string) =>
    run(async () => {
      await call(command, { id });
      setVersion((known) => known + 1);
    });
  if (!card) return null;
  const mayOpen = isMember.value && !shell && (isMine || !card.taken_by);
  const actions = (
    <button type="button" class="quiet" onClick={() => open({ name: "ticket", id })}>
      Open ticket
    </button>
  );
  return (
    <Dialog
      shape="console"
      title={`#${id} ${card.title}`}
      label={`Terminal of ticket ${id}`}
      actions={actions}
    >
      <div class="row mode">
        <StateBadge card={card} />
        {shell ? (
          <Confinement isSandboxed={shell.is_sandboxed} />
        ) : (
          <span class="hint row">
            <Eye size={14} /> The run's commands, as they happen
          </span>
        )}
        {mayOpen && isAdmin.value && (
          <button
            type="button"
            class="quiet"
            disabled={busy}
            onClick={() => start("open_unsandboxed_terminal")}
          >
            Without the sandbox
          </button>
        )}
        {mayOpen && (
          <button type="button" class="primary" disabled={busy} onClick={() => start("open_terminal")}>
            <Hand size={14} /> {isMine ? "Open a shell" : card.activity ? "Pause and take over" : "Take over"}
          </button>
        )}
      </div>
      <Problem text={error} />
      <Screen
        key={shell ? `shell ${version}` : "commands"}
        drive={async (terminal, ended) => {
          if (!shell) return watchCommands(id, terminal, ended);
          // The shell takes Tab and Escape, so there must be another way out.
          terminal.attachCustomKeyEventHandler((event) => {
            if (event.key !== "Escape" || !event.shiftKey) return true;
            event.preventDefault();
            footer.current?.querySelector("input")?.focus();
            return false;
          });
          await attachShell(id, terminal, ended);
          if (!ended.aborted) setVersion((known) => known + 1);
        }}
      />
      <footer ref={footer}>
        <HandBack card={card} />
      </footer>
    </Dialog>
  );
}

function Confinement({ isSandboxed }: { isSandboxed: boolean }) {
  return (
    <span class="hint row">
      {isSandboxed ? <ShieldCheck size={14} /> : <ShieldOff size={14} class="removed" />}
      {isSandboxed
        ? "In the ticket's sandbox."
        : "No sandbox: the agent's code runs with all of this account's rights."}
      <span>
        <kbd>Shift</kbd> <kbd>Esc</kbd> leaves the shell.
      </span>
    </span>
  );
}
