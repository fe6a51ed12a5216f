export const dollars = (amount: number) =>
  amount > 0 && amount < 0.005 ? "<$0.01" : `$${amount.toFixed(2)}`;

interface Spender {
  cost_usd: number;
  unpriced_tokens: number;
}

export function spent({ cost_usd, unpriced_tokens }: Spender): string {
  if (!unpriced_tokens) return dollars(cost_usd);
  const unknown = `${counted(unpriced_tokens, "token")} at an unknown price`;
  return cost_usd ? `${dollars(cost_usd)} + ${unknown}` : unknown;
}

export const duration = (seconds: number) =>
  seconds < 60 ? `${seconds.toFixed(0)} s` : `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`;

export function clock(seconds: number): string {
  const moment = new Date(seconds * 1000);
  const isToday = moment.toDateString() === new Date().toDateString();
  return moment.toLocaleString([], {
    hourCycle: "h23",
    timeStyle: isToday ? "medium" : "short",
    dateStyle: isToday ? undefined : "medium",
  });
}

export const stageName = (stage: string) => stage[0]?.toUpperCase() + stage.slice(1).replace("-", " ");

export const lines = (text: string) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

export const counted = (number: number, noun: string) =>
  `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;

export const numbers = (ids: number[]) => ids.map((id) => `#${id}`).join(", ");
