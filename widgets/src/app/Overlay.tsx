import { KeyHelp } from "../keyboard/KeyHelp";
import { Palette } from "../keyboard/Palette";
import { LabelsDialog } from "../organising/Labels";
import { AddProject } from "../projects/AddProject";
import { EditProject } from "../projects/EditProject";
import { RaceScreen } from "../race/RaceScreen";
import { MergeDialog } from "../review/MergeDialog";
import { OpenPullDialog } from "../review/OpenPullDialog";
import { ReviewScreen } from "../review/ReviewScreen";
import { People } from "../settings/People";
import { Settings } from "../settings/Settings";
import { overlay } from "../state/route";
import { targets } from "../state/selection";
import { TerminalDialog } from "../terminal/TerminalDialog";
import { NewTicket } from "../ticket/NewTicket";
import { TicketDrawer } from "../ticket/TicketDrawer";
import { ReportDialog } from "./ReportDialog";

export function Overlay() {
  const shown = overlay.value;
  switch (shown?.name) {
    case "palette":
      return <Palette key={shown.text} initial={shown.text} tickets={targets.peek()} />;
    case "keys":
      return <KeyHelp />;
    case "labels":
      return <LabelsDialog ids={shown.ids} />;
    case "people":
      return <People />;
    case "terminal":
      return <TerminalDialog key={shown.id} id={shown.id} />;
    case "new-ticket":
      return <NewTicket column={shown.column} />;
    case "ticket":
      return <TicketDrawer key={`${shown.id} ${shown.editing}`} id={shown.id} editing={shown.editing} />;
    case "review":
      return <ReviewScreen key={shown.id} id={shown.id} />;
    case "race":
      return <RaceScreen key={shown.id} id={shown.id} />;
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
    case "report":
      return <ReportDialog />;
    default:
      return null;
  }
}
