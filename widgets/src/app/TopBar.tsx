import {
  Activity,
  ChartColumn,
  ChevronsRight,
  Columns3,
  FileDown,
  FolderPlus,
  GraduationCap,
  Inbox,
  Plus,
  Settings,
  SlidersHorizontal,
  UserRound,
  Workflow,
} from "lucide-preact";
import { needy } from "../inbox/needs";
import { Logo } from "../shared/Logo";
import { cards, currentProject, isAdmin, isMember, me, projects, status } from "../state/board";
import { openNotebook } from "../state/notebooks";
import { go, open, route } from "../state/route";
import { ProjectShown } from "./ProjectShown";

const SLOTS = [1, 2, 3];
const SCREENS = [
  ["board", Columns3, "Board"],
  ["inbox", Inbox, "Inbox"],
  ["pipeline", ChevronsRight, "Pipeline"],
  ["graph", Workflow, "Graph"],
  ["sessions", Activity, "Sessions"],
  ["lessons", GraduationCap, "Lessons"],
] as const;

export function TopBar() {
  const { view } = route.value;
  return (
    <header class="top-bar">
      <span class="brand">
        <Logo /> Felix
      </span>
      {status.value?.settings.demo && <span class="badge warn">Demo: scripted model</span>}
      <nav aria-label="Screens">
        {SCREENS.map(([name, Icon, label]) => (
          <button key={name} type="button" aria-current={view === name} onClick={() => go({ view: name })}>
            <Icon size={15} /> {label}
            {name === "inbox" && needy.value.length > 0 && <span class="tally">{needy.value.length}</span>}
          </button>
        ))}
        <button
          type="button"
          onClick={() =>
            openNotebook("history", currentProject.value ? { project: currentProject.value.name } : {})
          }
        >
          <ChartColumn size={15} /> History
        </button>
      </nav>
      <ProjectPicker />
      <Slots />
      {!isMember.value && <span class="badge">Read only</span>}
      {isMember.value && (
        <button
          type="button"
          class="primary"
          disabled={!projects.value.length}
          onClick={() => open({ name: "new-ticket", column: "backlog" })}
        >
          <Plus size={15} /> New ticket
        </button>
      )}
      <button
        type="button"
        class="icon"
        aria-label="Report"
        title="Download a report"
        onClick={() => open({ name: "report" })}
      >
        <FileDown size={17} />
      </button>
      <button
        type="button"
        class="icon"
        aria-label="People"
        title={`${me.value?.name}, ${me.value?.role}`}
        onClick={() => open({ name: "people" })}
      >
        <UserRound size={17} />
      </button>
      {isAdmin.value && (
        <button type="button" class="icon" aria-label="Settings" onClick={() => open({ name: "settings" })}>
          <Settings size={17} />
        </button>
      )}
    </header>
  );
}

function ProjectPicker() {
  const all = projects.value;
  const chosen = all.length === 1 ? all[0] : currentProject.value;
  if (!all.length) return null;
  return (
    <div class="project-picker">
      <ProjectShown />
      {chosen && isAdmin.value && (
        <button
          type="button"
          class="icon"
          aria-label="Setup and checks"
          title="Setup and checks"
          onClick={() => open({ name: "project", project: chosen.name })}
        >
          <SlidersHorizontal size={15} />
        </button>
      )}
      {isAdmin.value && (
        <button
          type="button"
          class="icon"
          aria-label="Add project"
          title="Add project"
          onClick={() => open({ name: "add-project" })}
        >
          <FolderPlus size={15} />
        </button>
      )}
    </div>
  );
}

function Slots() {
  const active = [...cards.value.values()].filter((card) => card.activity);
  const running = active.filter((card) => card.activity === "running").length;
  const waiting = active.length - running;
  return (
    <span class="slots">
      {SLOTS.map((slot) => (
        <i key={slot} class={slot <= running ? "taken" : ""} />
      ))}
      <span>
        {running ? `${running} running` : "Idle"}
        {waiting > 0 && `, ${waiting} waiting`}
      </span>
    </span>
  );
}
