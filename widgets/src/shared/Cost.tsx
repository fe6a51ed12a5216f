import type { Card } from "../state/types";
import { dollars, spent } from "./format";

export function Cost({ card, look = "cost" }: { card: Card; look?: "cost" | "badge" }) {
  const { cost_usd, unpriced_tokens } = card;
  if (!cost_usd && !unpriced_tokens) return null;
  const brief = cost_usd ? `${unpriced_tokens ? "over " : ""}${dollars(cost_usd)}` : "cost unknown";
  return (
    <span class={look} title={spent(card)}>
      {look === "badge" ? spent(card) : brief}
    </span>
  );
}
