import { toast } from "../app/Toasts";
import { status } from "../state/board";
import { linkTo } from "../state/route";

export async function copyLink(id: number): Promise<void> {
  const link = linkTo(id, status.peek()?.settings.url ?? undefined);
  try {
    await navigator.clipboard.writeText(link);
    toast(`Copied the link to #${id}.`, "done");
  } catch {
    toast(link, "done"); // A page on plain HTTP has no clipboard.
  }
}
