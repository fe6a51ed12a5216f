import type { Kind } from "./types";

export interface Choices {
  spec: boolean | null;
  plan: boolean | null;
  autopilot: boolean | null;
  model: string | null;
  stage_models: Record<string, string>;
  race: string[];
  takes_cheapest: boolean;
}

export interface Proposed {
  title: string;
  description: string;
  criteria: string[];
  kind: Kind;
  /** Places in the same list, counted from 1. */
  after: number[];
  files: string[];
}

export interface Version {
  text: string;
  criteria: string[];
  tickets: Proposed[];
  document: string;
  feedback: string | null;
  changes: string | null;
}
