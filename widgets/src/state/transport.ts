import type { Change, Me } from "./types";

export class Locked extends Error {}

export class Unanswered extends Error {
  constructor() {
    super("Felix is not answering. What you typed is kept.");
  }
}

/** All that the views know of Felix. */
export interface Transport {
  call<Result>(command: string, args?: object): Promise<Result>;
  /** A snapshot comes first. Rejects with Locked if the key is wrong. */
  subscribe(onChanges: (changes: Change[]) => void): Promise<Me>;
  ping(): Promise<Me>;
  /** Try to get a connection back, after this many pings went unanswered. */
  revive(missed: number): Promise<void>;
  /** Fails every call that is still waiting. */
  giveUp(): void;
  close(): void;
}
