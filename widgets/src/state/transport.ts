import type { Change } from "./types";

export class Locked extends Error {}

/** All that the views know of Felix. */
export interface Transport {
  call<Result>(command: string, args?: object): Promise<Result>;
  /** A snapshot comes first. Rejects with Locked if the key is wrong. */
  subscribe(onChanges: (changes: Change[]) => void): Promise<void>;
  ping(): Promise<void>;
  /** Fails every call that is still waiting. */
  giveUp(): void;
  close(): void;
}
