// Cookies are shared by every port of localhost. localStorage belongs to this origin alone.
const STORED_AS = "felix-access-key";

export const accessKey = () => localStorage.getItem(STORED_AS) ?? "";

/** Takes the key itself, or the whole link. */
export function rememberKey(keyOrLink: string): void {
  localStorage.setItem(STORED_AS, keyOrLink.trim().replace(/^.*key=([^&]*).*$/, "$1"));
}

/** The address may hold the key, or a code that can be exchanged for it once. True if it held either. */
export async function takeKeyFromAddress(redeem: (code: string) => Promise<string | null>): Promise<boolean> {
  const given = new URLSearchParams(location.hash.slice(1));
  const code = given.get("code");
  if (!code && !given.has("key")) return false;
  const rest = new URLSearchParams([...given].filter(([name]) => name !== "key" && name !== "code"));
  history.replaceState(null, "", location.pathname + location.search + (rest.size ? `#${rest}` : ""));
  const key = code ? await redeem(code) : given.get("key");
  if (key) rememberKey(key);
  return true;
}
