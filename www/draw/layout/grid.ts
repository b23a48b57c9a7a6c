// Packs a sparse graph into the cells of a grid by simulated annealing.
// A long run then winds to and fro, where a free layout would stretch it out until nobody could read it.
import type { Point } from "../geometry";
import { crosses, seeded } from "./stress";
import type { LayoutEdge } from "./task";

const MOVES_PER_NODE = 1500;
/** The share of the moves for which only lengths count, which is much cheaper. */
const ROUGH = 0.85;

/** Gives each node's column and row. */
export function packInGrid(count: number, edges: LayoutEdge[], root: number, columns: number, rows: number): Point[] {
  const random = seeded(1);
  const cells = Array.from({ length: columns * rows }, (_, cell) => ({
    x: cell % columns,
    y: Math.floor(cell / columns),
  }));
  const owners = cells.map((_, cell) => (cell < count ? cell : -1));
  const places = [...cells.keys()].slice(0, count);
  const touching = places.map((node) => edges.filter(({ from, to }) => from === node || to === node));
  const at = (node: number) => cells[places[node]];

  function cost(node: number, isRough: boolean): number {
    if (node < 0) return 0;
    let sum = node === root ? 0.4 * at(node).x + at(node).y : 0;
    for (const { from, to } of touching[node]) {
      const [a, b] = [at(from), at(to)];
      const square = (a.x - b.x) ** 2 + (a.y - b.y) ** 2;
      sum += square > 2 ? 2 + 1.2 * Math.sqrt(square) + 0.15 * square : 0.6 * square;
      if (!isRough) for (const other of edges) if (crosses(a, b, at(other.from), at(other.to))) sum += 1.5;
    }
    return sum;
  }
  function swap(one: number, other: number) {
    [owners[one], owners[other]] = [owners[other], owners[one]];
    if (owners[one] >= 0) places[owners[one]] = one;
    if (owners[other] >= 0) places[owners[other]] = other;
  }

  const moves = count * MOVES_PER_NODE;
  for (let move = 0; move < moves; move++) {
    const [heat, isRough] = [3 * 0.04 ** (move / moves), move < ROUGH * moves];
    const [one, other] = [places[Math.floor(random() * count)], Math.floor(random() * cells.length)];
    const before = cost(owners[one], isRough) + cost(owners[other], isRough);
    swap(one, other);
    const worse = cost(owners[one], isRough) + cost(owners[other], isRough) - before;
    if (worse > 0 && random() > Math.exp(-worse / heat)) swap(one, other);
  }
  return places.map((cell) => cells[cell]);
}
