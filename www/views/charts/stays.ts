// Who is in which state when: the bars of a Gantt chart, and their statistics.
import type { Value } from "#wasm";
import type { RunNode } from "../trace/tree";
import { timeOf } from "./chart";

const MOST_LANES = 60;

export interface Stay {
  lane: string;
  words: string;
  /** What its colour and its statistics go by. A net's `Lap 1` and `Lap 2` are both of the kind `Lap`. */
  kind: string;
  /** The step that began it. */
  step: number;
  from: number;
  to: number;
  /** Whether it ended before the run did. */
  isOver: boolean;
}

/** The lanes are the processes or, in a model without any, the variables that change. */
export function staysOf(path: readonly RunNode[], isNet: boolean): Map<string, Stay[]> {
  const hasProcesses = path.some(({ frame }) => Object.keys(frame.lanes).length > 0);
  const valuesOf = ({ frame: { lanes, state } }: RunNode): Record<string, Value> =>
    hasProcesses ? lanes : state.name ? { "(state)": state.name, ...state.values } : state.values;
  const lanes = new Map<string, Stay[]>();
  const open = new Map<string, Stay>();
  const changing = new Set<string>();
  let before: Record<string, Value> = {};
  for (const node of path) {
    const [values, now] = [valuesOf(node), timeOf(node)];
    for (const lane of Object.keys({ ...before, ...values })) {
      const value = values[lane];
      if (value === before[lane]) continue;
      if (node.parent) changing.add(lane);
      Object.assign(open.get(lane) ?? {}, { to: now, isOver: true });
      open.delete(lane);
      const stays = lanes.get(lane) ?? [];
      lanes.set(lane, stays);
      if (value === undefined || value === false || (isNet && (value === 0 || value === "{}"))) continue;
      const words = value === true ? lane : String(value);
      const stay = {
        lane,
        words,
        kind: isNet && hasProcesses ? words.split(" ")[0] : words,
        step: node.depth,
        from: now,
        to: now,
        isOver: false,
      };
      stays.push(stay);
      open.set(lane, stay);
    }
    before = values;
  }
  for (const stay of open.values()) stay.to = endOf(path);
  return new Map(
    [...lanes].filter(([lane]) => hasProcesses || changing.size === 0 || changing.has(lane)).slice(0, MOST_LANES),
  );
}

/** A little past the last step, so that the last state can be seen. */
export function endOf(path: readonly RunNode[]): number {
  const last = path.at(-1);
  return !last ? 1 : last.frame.clock ? last.frame.clock.now * 1.12 || 1 : last.depth + 1;
}

export const STATISTICS = ["Who", "State", "Times", "Shortest", "Mean", "Longest", "In all"];

/** Only stays that are over count, and only kinds that take time. */
export function statistics(lanes: ReadonlyMap<string, Stay[]>): (string | number)[][] {
  return [...lanes].flatMap(([lane, stays]) => {
    const kinds = new Map<string, { times: number; least: number; most: number; sum: number }>();
    for (const { kind, from, to } of stays.filter((stay) => stay.isOver)) {
      const { times, least, most, sum } = kinds.get(kind) ?? { times: 0, least: Infinity, most: 0, sum: 0 };
      const length = to - from;
      kinds.set(kind, {
        times: times + 1,
        least: Math.min(least, length),
        most: Math.max(most, length),
        sum: sum + length,
      });
    }
    const lasting = [...kinds].filter(([, { sum }]) => sum > 0);
    return lasting.map(([kind, { times, least, most, sum }]) => [lane, kind, times, least, sum / times, most, sum]);
  });
}
