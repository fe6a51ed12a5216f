// Cookies are shared by every port of localhost. localStorage belongs to this origin alone.
const STORED_AS = "felix-access-key";

export const accessKey = () => localStorage.getItem(STORED_AS) ?? "";

/** Takes the key itself, or the whole link. */
export function rememberKey(keyOrLink: string): void {
  localStorage.setItem(STORED_AS, keyOrLink.trim().replace(/^.*key=/, ""));
}

export function takeKeyFromAddress(): boolean {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (key) {
    rememberKey(key);
    history.replaceState(null, "", location.pathname + location.search);
  }
  return Boolean(key);
}
