import { Activity, Columns3, Inbox as InboxIcon, Plus, UserRound } from "lucide-preact";
import { Banners } from "../app/Banners";
import { Entrance } from "../app/Entrance";
import { Overlay } from "../app/Overlay";
import { ProjectShown } from "../app/ProjectShown";
import { Toasts } from "../app/Toasts";
import { Inbox } from "../inbox/Inbox";
import { needy } from "../inbox/needs";
import { FirstProject } from "../projects/FirstProject";
import { Logo } from "../shared/Logo";
import { isMember, projects, status } from "../state/board";
import { go, open, overlay, route } from "../state/route";
import { PhoneBoard } from "./PhoneBoard";
import { PhoneRuns } from "./PhoneRuns";
import "../app/app.css";
import "../board/board.css";
import "./phone.css";

const TABS = [
  ["inbox", InboxIcon, "Needs you", Inbox],
  ["board", Columns3, "Board", PhoneBoard],
  ["sessions", Activity, "Runs", PhoneRuns],
] as const;

export function Phone() {
  const [current, , , View] = TABS.find(([view]) => view === route.value.view) ?? TABS[1];
  return (
    <div class="felix phone">
      <Banners isServed />
      <Entrance>
        <Header />
        {projects.value.length ? <View /> : <FirstProject />}
        <nav class="tabs" aria-label="Screens">
          {TABS.map(([view, Icon, label]) => (
            <button
              key={view}
              type="button"
              aria-current={view === current}
              onClick={() => go({ view, ticket: null })}
            >
              <Icon size={20} /> {label}
              {view === "inbox" && needy.value.length > 0 && <span class="tally">{needy.value.length}</span>}
            </button>
          ))}
        </nav>
        <Overlay />
      </Entrance>
      {!overlay.value && <Toasts />}
    </div>
  );
}

function Header() {
  return (
    <header class="top-bar">
      <span class="brand">
        <Logo /> {status.value?.settings.demo ? "Demo" : "Felix"}
      </span>
      {projects.value.length > 1 && <ProjectShown />}
      <button type="button" class="icon last" aria-label="People" onClick={() => open({ name: "people" })}>
        <UserRound size={19} />
      </button>
      {isMember.value && projects.value.length > 0 && (
        <button
          type="button"
          class="primary"
          aria-label="New ticket"
          onClick={() => open({ name: "new-ticket", column: "backlog" })}
        >
          <Plus size={18} /> New
        </button>
      )}
    </header>
  );
}
