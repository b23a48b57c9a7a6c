// The messages between a client and the host that runs the wasm.
import type { Progress, Request } from "#wasm";

/** `topic` is a module of src/api, and `ask` and the other fields are a variant of its `Ask`. */
export interface Command {
  topic: string;
  ask: string;
  [field: string]: unknown;
}

export type Order =
  | { kind: "open"; session: number; request: Request }
  | { kind: "close"; session: number }
  | { kind: "ask"; session: number; job: number; command: Command }
  /** Lets the job wind up and answer with what it has. */
  | { kind: "cancel"; job: number }
  /** Gives memory back, if much is held and nothing runs. Open models forget what they kept. */
  | { kind: "shrink" }
  | { kind: "ping" };

/** Why there is no reply. `trap` is a fault of ours, or memory running out; `closed` is a model no longer wanted. */
export interface Failure {
  cause: "refused" | "trap" | "closed";
  message: string;
}

export type Outcome<Reply> = { ok: Reply } | { failure: Failure };

export type News =
  | { kind: "partial"; job: number; progress: Progress; published: unknown[] }
  | { kind: "done"; job: number; outcome: Outcome<unknown> }
  | { kind: "pong" };

export type Options = Partial<Omit<Request, "name" | "source" | "files" | "lockedLines">>;
