// The states that one strategy visited, over those that any visited. States stand in columns
// by their distance from the start, so a sweep fills the picture and a guided search makes a thin line.
import type { FootprintsView, FootprintView } from "#wasm";
import type { Point, Size } from "../../draw/geometry";
import type { Painter } from "../../draw/painter";

const MARGIN = { left: 20, right: 20, top: 16, bottom: 48 };

export class Footprints {
  /** Across from 0 to 1, and down from -0.5 to 0.5. */
  private readonly places: Point[] = [];
  private readonly widest: number;
  private readonly depth: number;

  constructor(readonly data: FootprintsView) {
    const columns: number[][] = [];
    data.layers.forEach((layer, state) => {
      columns[layer] ??= [];
      columns[layer].push(state);
    });
    this.depth = columns.length;
    this.widest = Math.max(1, ...columns.map((column) => column.length));
    // Full columns get more room, or the long tail of a depth-first search would squeeze them.
    const room = (column: number[]) => column.length ** 0.7;
    const total = columns.reduce((sum, column) => sum + room(column), 0);
    const height = (state: number) => this.places[data.parents[state]]?.y ?? 0;
    let used = 0;
    for (const column of columns) {
      const [x, spread] = [(used + room(column) / 2) / total, Math.sqrt(column.length / this.widest)];
      column.sort((a, b) => height(a) - height(b));
      column.forEach((state, rank) => {
        this.places[state] = { x, y: ((rank + 0.5) / column.length - 0.5) * spread };
      });
      used += room(column);
    }
  }

  draw(painter: Painter<never>, size: Size, { visits, path }: FootprintView) {
    const [width, height] = [size.width - MARGIN.left - MARGIN.right, size.height - MARGIN.top - MARGIN.bottom];
    const points = this.places.map(({ x, y }) => ({ x: MARGIN.left + x * width, y: MARGIN.top + (y + 0.5) * height }));
    const radius = Math.max(1, Math.min(5, (0.4 * height) / this.widest, (0.4 * width) / this.depth));
    const at = (state: number, dx = 0) => `${(points[state].x + dx).toFixed(1)} ${points[state].y.toFixed(1)}`;
    const lines = (pairs: readonly (readonly [number, number])[]) =>
      pairs.map(([a, b]) => `M${at(a)}L${at(b)}`).join("");
    const dots = (states: readonly number[], r: number) =>
      states.map((state) => `M${at(state, -r)}a${r} ${r} 0 0 1 ${2 * r} 0a${r} ${r} 0 0 1 ${-2 * r} 0`).join("");
    const faint = points.length > 600 ? 0.4 : 1;

    painter.path(lines([...this.data.parents.entries()]), { stroke: "edge", opacity: 0.35 * faint });
    painter.path(dots([...points.keys()], radius), { fill: "edge", opacity: 0.45 });
    painter.path(lines(visits), { stroke: "mark", opacity: 0.55 * faint });
    painter.path(
      dots(
        visits.map(([state]) => state),
        radius + 0.4,
      ),
      { fill: "mark" },
    );
    painter.line(
      path.map((state) => points[state]),
      { stroke: "fails", width: 2.5 },
    );
    painter.path(dots(path, radius + 1), { fill: "fails" });
    if (path.length > 0) painter.circle(points[path[path.length - 1]], radius + 5, { stroke: "fails", width: 2 });
    painter.text("Steps from the start →", MARGIN.left, size.height - 24, { colour: "muted", align: "left" });
  }
}
