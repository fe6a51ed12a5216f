import type { ComponentChildren } from "preact";

/** Addresses come from other services, so only web ones become links. */
export function SafeLink({ to, children }: { to: string | null | undefined; children: ComponentChildren }) {
  return to && /^https?:/.test(to) ? (
    <a href={to} target="_blank" rel="noreferrer">
      {children}
    </a>
  ) : (
    <span>{children}</span>
  );
}
