import { AddProject } from "../projects/AddProject";
import { EditProject } from "../projects/EditProject";
import { MergeDialog } from "../review/MergeDialog";
import { OpenPullDialog } from "../review/OpenPullDialog";
import { ReviewScreen } from "../review/ReviewScreen";
import { Settings } from "../settings/Settings";
import { overlay } from "../state/route";
import { NewTicket } from "../ticket/NewTicket";
import { TicketDrawer } from "../ticket/TicketDrawer";
import { ReportDialog } from "./ReportDialog";

export function Overlay() {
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
    case "report":
      return <ReportDialog />;
    default:
      return null;
  }
}
