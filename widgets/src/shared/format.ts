export const dollars = (amount: number) =>
  amount > 0 && amount < 0.005 ? "<$0.01" : `$${amount.toFixed(2)}`;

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
