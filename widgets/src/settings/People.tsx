import { LogOut } from "lucide-preact";
import { useState } from "preact/hooks";
import { Dialog } from "../shared/Dialog";
import { Problem } from "../shared/Field";
import { useAction, useDraft } from "../shared/hooks";
import { Select } from "../shared/Select";
import { useFetched } from "../shared/useFetched";
import { isAdmin, me } from "../state/board";
import { call } from "../state/connection";
import { rememberKey } from "../state/key";
import { open } from "../state/route";
import type { Me, Role } from "../state/types";

const ROLES: Record<Role, string> = {
  viewer: "A viewer reads tickets, runs, diffs and reports.",
  member: "A member also writes, runs, approves and merges tickets, and gets a sandboxed terminal.",
  admin: "An admin also has settings, projects, people, SQL and a terminal with no sandbox.",
};

export function People() {
  const signOut = () => {
    open(null);
    rememberKey("");
    sessionStorage.clear();
    location.reload();
  };
  return (
    <Dialog title="People" label="People">
      <div class="stack">
        <div class="row">
          <p class="hint">
            {me.value?.name === "owner"
              ? "This browser has the board's own key, and can do everything."
              : `You are ${me.value?.name}. ${ROLES[me.value?.role ?? "viewer"]}`}
          </p>
          <button type="button" onClick={signOut}>
            <LogOut size={14} /> Sign out
          </button>
        </div>
        {isAdmin.value && <Team />}
      </div>
    </Dialog>
  );
}

function Team() {
  const [version, setVersion] = useState(0);
  const people = useFetched<Me[]>("list_people", {}, version).value ?? [];
  const { draft, change, discard } = useDraft("person", { name: "", role: "member" as Role });
  const [added, setAdded] = useState<{ name: string; token: string; link: string | null } | null>(null);
  const { busy, error, run, runInTurn, submit } = useAction();
  const act = (command: string, args: object) =>
    call<never>(command, args).finally(() => setVersion(version + 1));
  const add = async () => {
    setAdded(await act("add_person", draft));
    discard();
  };
  return (
    <>
      {people.length > 0 && (
        <ul class="people">
          {people.map(({ name, role }) => (
            <li key={name} class="row">
              <b>{name}</b>
              <Select
                options={Object.keys(ROLES)}
                label={`Role of ${name}`}
                value={role}
                onChange={(role) => runInTurn(() => act("set_role", { name, role }))}
              />
              <button
                type="button"
                class="quiet danger"
                aria-label={`Revoke ${name}`}
                onClick={() => run(() => act("revoke_person", { name }))}
              >
                Revoke
              </button>
            </li>
          ))}
        </ul>
      )}
      <form class="field" onSubmit={submit(add)}>
        <span>Add a person</span>
        <div class="row">
          <input
            type="text"
            aria-label="Name"
            placeholder="Name"
            value={draft.name}
            onInput={(event) => change({ name: event.currentTarget.value })}
          />
          <Select
            options={Object.keys(ROLES)}
            label="Role"
            value={draft.role}
            onChange={(role: Role) => change({ role })}
          />
          <button type="submit" class="primary" disabled={busy || !draft.name.trim()}>
            Make a link
          </button>
        </div>
        <p class="hint">{ROLES[draft.role]}</p>
      </form>
      <Problem text={error} />
      {added && people.some(({ name }) => name === added.name) && (
        <label class="field">
          <span>Send this to {added.name}. It is shown only once.</span>
          <input
            type="text"
            class="mono"
            readOnly
            value={added.link ?? `${location.origin}/#key=${added.token}`}
            onFocus={(event) => event.currentTarget.select()}
          />
        </label>
      )}
    </>
  );
}
