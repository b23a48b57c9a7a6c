// A run as a link keeps it: its choices, or else a place in the counterexample.
import type { SimulatorTurn } from "#wasm";
import type { RunNode } from "./tree";

export const MOST_STEPS = 100_000;

export interface Bookmark {
  seed: number;
  /** The cursor's step or, with no turns, its node of the counterexample. */
  at: number;
  turns?: readonly SimulatorTurn[];
}

export function bookmarkOf({
  path,
  at,
  seed,
  isOwn,
}: {
  path: readonly RunNode[];
  at: number;
  seed: number;
  isOwn: boolean;
}) {
  const node = path[at]?.evidenceNode;
  const choices = path.map(({ frame }) => frame.choice);
  if (isOwn && !choices.includes(undefined)) return { seed, at, choices };
  return node ? { seed, at: node } : undefined;
}

const isCount = (value: unknown): value is number =>
  Number.isInteger(value) && Number(value) >= 0 && Number(value) < 2 ** 32;

export function readBookmark(saved: unknown): Bookmark | undefined {
  const { seed, at, choices } = Object(saved);
  if (!isCount(seed) || !isCount(at)) return undefined;
  const isRun = Array.isArray(choices) && choices.length <= MOST_STEPS + 1 && choices.every(isCount);
  return { seed, at, turns: isRun ? choices.map((choice) => ({ choice })) : undefined };
}
