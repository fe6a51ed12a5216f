import { useEffect } from "preact/hooks";
import { Board } from "../board/Board";
import { Inbox } from "../inbox/Inbox";
import { announceNeeds } from "../inbox/needs";
import { onKeyDown } from "../keyboard/keys";
import { Lessons } from "../lessons/Lessons";
import { FilterRow } from "../organising/FilterRow";
import { SelectionBar } from "../organising/SelectionBar";
import { GraphView } from "../planning/GraphView";
import { PipelineView } from "../planning/PipelineView";
import { FirstProject } from "../projects/FirstProject";
import { Sessions } from "../sessions/Sessions";
import { projects } from "../state/board";
import { keepPlace, overlay, route } from "../state/route";
import { Banners } from "./Banners";
import { Entrance } from "./Entrance";
import { Overlay } from "./Overlay";
import { Toasts } from "./Toasts";
import { TopBar } from "./TopBar";
import "./app.css";

const VIEWS = {
  board: Board,
  inbox: Inbox,
  pipeline: PipelineView,
  graph: GraphView,
  sessions: Sessions,
  lessons: Lessons,
};

export function App({ isServed }: { isServed: boolean }) {
  useEffect(() => {
    if (!isServed) return; // An editor's page has keys and a title of its own.
    const stops = [keepPlace(), announceNeeds()];
    window.addEventListener("keydown", onKeyDown, true);
    return () => {
      for (const stop of stops) stop();
      window.removeEventListener("keydown", onKeyDown, true);
    };
  }, []);
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only hears the keys of the controls inside it
    <div class={isServed ? "felix" : "felix embedded"} onKeyDown={isServed ? undefined : onKeyDown}>
      <Entrance>
        <TopBar />
        <Screen />
        <Overlay />
      </Entrance>
      <Banners isServed={isServed} />
      {!overlay.value && <Toasts />}
    </div>
  );
}

function Screen() {
  const { view } = route.value;
  if (!projects.value.length && view !== "sessions") return <FirstProject />;
  const [View, showsCards] = [VIEWS[view], view === "board" || view === "pipeline"];
  return (
    <>
      {showsCards && <FilterRow />}
      <View />
      {showsCards && <SelectionBar />}
    </>
  );
}
