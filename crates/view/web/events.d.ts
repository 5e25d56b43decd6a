/** The events of a recording and of the live view's timeline, as docs/recording.md defines them. */

export type Pair = [number, number];
export type Mode = "running" | "paused" | "control" | "stopped";

export interface Action {
  tool: string;
  at?: Pair;
  from?: Pair;
  to?: Pair;
  centre?: boolean;
  held?: (string | null)[];
  keys?: (string | null)[];
  repeat?: number;
  direction?: string;
  amount?: number;
  seconds?: number;
  length?: number;
  text?: string;
  app?: string;
  args?: (string | null)[];
  change?: string;
  window?: string;
  steps?: Action[];
}

export interface Result {
  type: "result";
  call: number;
  ok: boolean;
  took_ms: number;
  desktop?: string;
  size?: Pair;
  pointer?: Pair;
  notes?: string[];
  error?: { kind: string; message: string };
  images?: { file: string; size: Pair }[];
  images_lost?: number;
}

export type Happening = { time: string } & (
  | { type: "start" | "end" }
  | { type: "call"; call: number; intent?: string; action: Action }
  | { type: "question"; call: number; dangers: string[] }
  | { type: "decision"; call: number; approved: boolean; by: string }
  | Result
  | { type: "mode"; mode: Mode }
  | { type: "gap"; lost: number }
);

/** How a desktop stands, in the live view. */
export interface Status {
  name: string | null;
  size: Pair | null;
  mode: Mode;
  personal: boolean;
  stopped: boolean;
  controller: number | null;
  question: { call: number; action: string; dangers: string[] } | null;
}

/** What the server tells a page. */
export type Update =
  | { type: "welcome"; token: string; page: number }
  | { type: "refused" }
  | { type: "desktop"; desktop: number; status: Status; events: Happening[] }
  | { type: "gone"; desktop: number }
  | { type: "complaint"; text: string };
