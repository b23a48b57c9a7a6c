// Places nodes so that their distances match their distances in the graph, an edge being one unit long.
// It follows Zheng, Pawar and Goodman, "Graph Drawing by Stochastic Gradient Descent".
import type { Point } from "../geometry";
import type { LayoutEdge } from "./task";

const ROUNDS = 30;
/** In a large graph a node heeds only its near neighbours, and about this many others. */
const FAR_TERMS = 150;

export interface Term {
  a: number;
  b: number;
  distance: number;
}

export function seeded(seed: number): () => number {
  let state = seed * 7919 + 104729;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}

/** The wanted distances between pairs of nodes, shuffled. */
export function distanceTerms(count: number, edges: LayoutEdge[]): Term[] {
  const random = seeded(0);
  const neighbours = Array.from({ length: count }, (): number[] => []);
  for (const { from, to } of edges) {
    neighbours[from].push(to);
    neighbours[to].push(from);
  }
  const terms: Term[] = [];
  for (let a = 0; a < count; a++) {
    const distances = new Map([[a, 0]]);
    for (const [node, distance] of distances) {
      for (const next of neighbours[node]) if (!distances.has(next)) distances.set(next, distance + 1);
    }
    const apart = Math.max(...distances.values(), Math.sqrt(count) / 2 - 1) + 1;
    for (let b = 0; b < a; b++) {
      const distance = distances.get(b) ?? apart;
      if (distance <= 1 || random() * count < 2 * FAR_TERMS) terms.push({ a, b, distance });
    }
  }
  for (let at = terms.length - 1; at > 0; at--) {
    const other = Math.floor(random() * (at + 1));
    [terms[at], terms[other]] = [terms[other], terms[at]];
  }
  return terms;
}

export function relax(pins: (Point | undefined)[], terms: Term[], seed: number): Point[] {
  const random = seeded(seed);
  const anchor = pins.find(Boolean) ?? { x: 0, y: 0 };
  const points = pins.map((pin) => ({
    ...(pin ?? { x: anchor.x + 4 * random() - 2, y: anchor.y + 4 * random() - 2 }),
  }));
  const longest = terms.reduce((most, term) => Math.max(most, term.distance), 1);
  const rounds = points.length < 60 ? 2 * ROUNDS : ROUNDS;
  for (let round = 0; round < rounds; round++) {
    const rate = longest ** 2 * (0.02 / longest ** 2) ** (round / (rounds - 1));
    for (const { a, b, distance } of terms) {
      const [dx, dy] = [points[a].x - points[b].x, points[a].y - points[b].y];
      const length = Math.sqrt(dx * dx + dy * dy) || 1e-6;
      const pull = (Math.min(1, rate / (distance * distance)) * (length - distance)) / (2 * length);
      if (!pins[a]) move(points[a], -pull * dx, -pull * dy);
      if (!pins[b]) move(points[b], pull * dx, pull * dy);
    }
  }
  return points;
}

function move(point: Point, dx: number, dy: number) {
  point.x += dx;
  point.y += dy;
}

const side = (a: Point, b: Point, c: Point) => (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);

/** Whether the line from `a` to `b` crosses that from `c` to `d`. */
export const crosses = (a: Point, b: Point, c: Point, d: Point) =>
  side(a, b, c) * side(a, b, d) < 0 && side(c, d, a) * side(c, d, b) < 0;

/** How hard a layout is to read: crossings, nodes that lie on edges, and edges of uneven length. */
export function clutter(points: Point[], edges: LayoutEdge[]): number {
  let sum = 0;
  for (const [index, { from, to }] of edges.entries()) {
    const [a, b] = [points[from], points[to]];
    const length = Math.hypot(a.x - b.x, a.y - b.y);
    sum += (length - 1) ** 2;
    for (const other of edges.slice(0, index)) {
      const [c, d] = [points[other.from], points[other.to]];
      if (crosses(a, b, c, d)) sum += 1;
    }
    for (const c of points) {
      const detour = Math.hypot(a.x - c.x, a.y - c.y) + Math.hypot(b.x - c.x, b.y - c.y) - length;
      if (c !== a && c !== b && detour < 0.12) sum += 1.5;
    }
  }
  return sum;
}
