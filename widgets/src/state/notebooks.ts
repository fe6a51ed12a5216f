import { toast } from "../app/Toasts";
import { call } from "./board";

export async function openNotebook(name: "run" | "history", query: object): Promise<void> {
  // A browser opens a tab only during the click, and the address may take a moment.
  const tab = window.open("", "_blank");
  try {
    const address = await call<string>("notebook_link", { name, query });
    if (tab) tab.location.href = new URL(address, location.href).href;
  } catch (error) {
    tab?.close();
    toast((error as Error).message);
  }
}
