import { toast } from "../app/Toasts";
import { call } from "./connection";
import { accessKey } from "./key";

export async function openNotebook(name: "run" | "history", query: object): Promise<void> {
  // A browser opens a tab only during the click, and the address may take a moment.
  const tab = window.open("", "_blank");
  try {
    const address = await call<string>("notebook_link", { name, query });
    const url = new URL(address, location.href);
    if (url.origin !== location.origin) url.hash = `key=${accessKey()}`;
    if (tab) tab.location.href = url.href;
  } catch (error) {
    tab?.close();
    toast((error as Error).message);
  }
}
