import { Board } from "../board/Board";
import { Lessons } from "../lessons/Lessons";
import { AddProject } from "../projects/AddProject";
import { EditProject } from "../projects/EditProject";
import { FirstProject } from "../projects/FirstProject";
import { MergeDialog } from "../review/MergeDialog";
import { OpenPullDialog } from "../review/OpenPullDialog";
import { ReviewScreen } from "../review/ReviewScreen";
import { Sessions } from "../sessions/Sessions";
import { Settings } from "../settings/Settings";
import { Setup, setupPending } from "../settings/Setup";
import { locked, projects, status } from "../state/board";
import { overlay, route } from "../state/route";
import { NewTicket } from "../ticket/NewTicket";
import { TicketDrawer } from "../ticket/TicketDrawer";
import { Banners } from "./Banners";
import { Toasts } from "./Toasts";
import { TopBar } from "./TopBar";
import { Unlock } from "./Unlock";
import "./app.css";

const VIEWS = { board: Board, sessions: Sessions, lessons: Lessons };

export function App() {
  return (
    <div class="felix">
      <Screen />
      <Toasts />
    </div>
  );
}

function Screen() {
  if (locked.value) return <Unlock />;
  if (!status.value) return <p class="loading">Opening the board…</p>;
  if (!status.value.keys.anthropic.source || setupPending.value) return <Setup />;
  const View = projects.value.length ? VIEWS[route.value.view] : FirstProject;
  return (
    <>
      <TopBar />
      <View />
      <Banners />
      <Overlay />
    </>
  );
}

function Overlay() {
  const shown = overlay.value;
  switch (shown?.name) {
    case "new-ticket":
      return <NewTicket column={shown.column} />;
    case "ticket":
      return <TicketDrawer key={shown.id} id={shown.id} />;
    case "review":
      return <ReviewScreen key={shown.id} id={shown.id} />;
    case "merge":
      return <MergeDialog id={shown.id} />;
    case "open-pull":
      return <OpenPullDialog id={shown.id} />;
    case "add-project":
      return <AddProject />;
    case "project":
      return <EditProject key={shown.project} name={shown.project} notes={shown.notes} />;
    case "settings":
      return <Settings />;
    default:
      return null;
  }
}
