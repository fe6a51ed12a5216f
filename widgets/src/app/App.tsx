import { Board } from "../board/Board";
import { Lessons } from "../lessons/Lessons";
import { GraphView } from "../planning/GraphView";
import { PipelineView } from "../planning/PipelineView";
import { FirstProject } from "../projects/FirstProject";
import { Sessions } from "../sessions/Sessions";
import { Setup, setupPending } from "../settings/Setup";
import { canRun, locked, projects, status, subscribe } from "../state/board";
import { route } from "../state/route";
import { Banners } from "./Banners";
import { Overlay } from "./Overlay";
import { Toasts } from "./Toasts";
import { TopBar } from "./TopBar";
import { Unlock } from "./Unlock";
import "./app.css";

const VIEWS = {
  board: Board,
  pipeline: PipelineView,
  graph: GraphView,
  sessions: Sessions,
  lessons: Lessons,
};

export function App({ isServed }: { isServed: boolean }) {
  return (
    <div class={isServed ? "felix" : "felix embedded"}>
      <Screen isServed={isServed} />
      <Toasts />
    </div>
  );
}

function Screen({ isServed }: { isServed: boolean }) {
  if (locked.value) return <Unlock attempt={subscribe} />;
  if (!status.value) return <p class="loading">Opening the board…</p>;
  if (!canRun.value || setupPending.value) return <Setup />;
  const View = projects.value.length ? VIEWS[route.value.view] : FirstProject;
  return (
    <>
      <TopBar />
      <View />
      <Banners isServed={isServed} />
      <Overlay />
    </>
  );
}
