export const dollars = (amount: number) =>
  amount > 0 && amount < 0.005 ? "<$0.01" : `$${amount.toFixed(2)}`;

export const clock = (seconds: number) => new Date(seconds * 1000).toLocaleTimeString([], { hour12: false });

export const stageName = (stage: string) => stage[0]?.toUpperCase() + stage.slice(1).replace("-", " ");

export const lines = (text: string) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
