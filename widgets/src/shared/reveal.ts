/** A ref for the answer to a click. A long form's buttons stay in view, while the rest may not. */
export function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "nearest" });
}
