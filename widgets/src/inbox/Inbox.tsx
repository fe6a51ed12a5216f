import { Bell, BellOff, CheckCheck } from "lucide-preact";
import { CardList } from "../board/Column";
import { Nothing } from "../shared/Nothing";
import { askPermission, NEEDS, needy, permission } from "./needs";
import "./inbox.css";

export function Inbox() {
  const groups = Map.groupBy(needy.value, ({ needs }) => needs);
  if (!groups.size)
    return (
      <Nothing Icon={CheckCheck} title="Nothing needs you" action={<Notifying />}>
        Questions, approvals, blocked runs and finished work gather here.
      </Nothing>
    );
  return (
    <main class="inbox">
      <header class="row">
        <h1>Needs you</h1>
        <Notifying />
      </header>
      {[...groups].map(([need, cards]) => (
        <section key={need} aria-label={NEEDS[need].heading}>
          <h2>
            {NEEDS[need].heading} <span>{cards.length}</span>
          </h2>
          <CardList cards={cards} withProject />
        </section>
      ))}
    </main>
  );
}

function Notifying() {
  if (permission.value === "default")
    return (
      <button type="button" onClick={askPermission}>
        <Bell size={14} /> Notify me in this browser
      </button>
    );
  return (
    permission.value && (
      <p class="hint row">
        {permission.value === "granted" ? <Bell size={13} /> : <BellOff size={13} />}
        {permission.value === "granted" ? "This browser notifies you" : "This browser blocks notifications"}
      </p>
    )
  );
}
