// The course of each edge between placed nodes: straight where it can be, and bent round whatever is in the way.
import { type Box, boxAround, centreOf, contains, grow, overlaps, type Point, type Size, union } from "../geometry";
import { measure } from "../painter";
import { rim } from "./shapes";
import type { GraphEdge, GraphNode, Route } from "./types";

export interface Placed {
  node: GraphNode;
  box: Box;
}

export const EDGE_LABEL = { size: 11, align: "center", halo: true, maxWidth: 150 } as const;
/** Past this many nodes times edges, looking for obstacles would be felt. */
const MOST_LOOKS = 400_000;
/** The directions in which a loop or an initial arrow may point, the preferred first. */
const SIDES = [-2, 0, 2, 4, -1, -3, 1, 3].map((eighths) => (eighths * Math.PI) / 4);

export const labelSize = (label: string): Size => ({
  width: Math.min(EDGE_LABEL.maxWidth, measure(label, EDGE_LABEL)) + 6,
  height: 14,
});

const mix = (a: Point, b: Point, t: number) => ({ x: a.x + (b.x - a.x) * t, y: a.y + (b.y - a.y) * t });
const along = (from: Point, angle: number, by: number) => ({
  x: from.x + by * Math.cos(angle),
  y: from.y + by * Math.sin(angle),
});
const angleOf = (from: Point, to: Point) => Math.atan2(to.y - from.y, to.x - from.x);
const onCurve = (a: Point, control: Point, b: Point, t: number) => mix(mix(a, control, t), mix(control, b, t), t);
const xy = ({ x, y }: Point) => `${x.toFixed(1)} ${y.toFixed(1)}`;
const hull = (points: Point[]) => union(points.map((point) => boxAround(point, { width: 8, height: 8 })));
/** A line stops short of the tip, so that a thick one does not blunt its arrowhead. */
const shortOf = (tip: Point, from: Point, edge: GraphEdge) => along(tip, angleOf(tip, from), edge.undirected ? 0 : 5);

export class Router {
  private readonly obstacles: Box[];
  private readonly labels: Box[] = [];
  /** Where loops and initial arrows reach to. */
  private readonly reaches: Box[] = [];
  /** The directions in which something already leaves each node. */
  private readonly taken = new Map<Placed, number[]>();

  /** In a graph that runs down in layers, only the sides have room for a loop. */
  constructor(
    nodes: Placed[],
    edgeCount: number,
    private readonly runsDown: boolean,
  ) {
    this.obstacles = nodes.length * edgeCount > MOST_LOOKS ? [] : nodes.map(({ box }) => box);
  }

  /** An edge through the points that the layout chose. */
  through(edge: GraphEdge, from: Placed, to: Placed, via: Point[], label?: Point): Route {
    const last = via[via.length - 1];
    const [start, tip] = [rim(from.node, from.box, via[0]), rim(to.node, to.box, last)];
    const ends = via.map((point, at) => (point === last ? shortOf(tip, last, edge) : mix(point, via[at + 1], 0.5)));
    const data = `M${xy(start)}${via.map((point, at) => `Q${xy(point)} ${xy(ends[at])}`).join("")}`;
    this.take(from, start);
    this.take(to, tip);
    return { data, beforeTip: last, tip, label: label ?? via[via.length >> 1], box: hull([start, tip, ...via]) };
  }

  /** `lane` sets apart the edges that join the same two nodes; a lone edge is in lane 0. */
  between(edge: GraphEdge, from: Placed, to: Placed, lane: number): Route {
    const [a, b] = [centreOf(from.box), centreOf(to.box)];
    const controlAt = (bend: number) =>
      along(mix(a, b, 0.5), angleOf(a, b) - Math.PI / 2, bend + lane * (edge.label ? 56 : 40));
    const area = grow(union([from.box, to.box]), 110);
    const near = this.obstacles
      .filter((box) => box !== from.box && box !== to.box && overlaps(box, area))
      .map((box) => grow(box, 7));
    const samples = near.length > 0 ? Math.min(40, Math.ceil(Math.hypot(a.x - b.x, a.y - b.y) / 16)) : 0;
    let [control, least] = [controlAt(0), Infinity];
    for (const bend of [0, 40, -40, 80, -80, 130, -130, 200, -200]) {
      const tried = controlAt(bend);
      let cost = Math.abs(bend) / 150;
      for (let at = 1; at < samples && cost < least; at++) {
        const point = onCurve(a, tried, b, at / samples);
        if (near.some((box) => contains(box, point))) cost += 1;
      }
      if (cost < least) [control, least] = [tried, cost];
      if (least < 1) break;
    }
    const [start, tip] = [rim(from.node, from.box, control), rim(to.node, to.box, control)];
    // Between close nodes the control point can lie inside one of them.
    if (contains(grow(from.box, 8), control) || contains(grow(to.box, 8), control)) control = mix(start, tip, 0.5);
    this.take(from, start);
    this.take(to, tip);
    const spots = [0.5, 0.38, 0.62, 0.27, 0.73].map((t) => onCurve(start, control, tip, t));
    const data = `M${xy(start)}Q${xy(control)} ${xy(shortOf(tip, control, edge))}`;
    return { data, beforeTip: control, tip, label: this.labelSpot(edge, spots), box: hull([start, tip, ...spots]) };
  }

  loop(edge: GraphEdge, at: Placed): Route {
    const angle = this.freeSide(at, this.runsDown ? [0, Math.PI] : SIDES);
    const foot = rim(at.node, at.box, along(centreOf(at.box), angle, 1));
    const [start, tip] = [-1, 1].map((side) => rim(at.node, at.box, along(foot, angle + Math.PI / 2, side * 9)));
    const [out, back] = [along(start, angle - 0.5, 40), along(tip, angle + 0.5, 40)];
    const { width, height } = labelSize(edge.label ?? "");
    const label = along(foot, angle, 30 + (Math.abs(Math.cos(angle)) * width + Math.abs(Math.sin(angle)) * height) / 2);
    const data = `M${xy(start)}C${xy(out)} ${xy(back)} ${xy(shortOf(tip, back, edge))}`;
    return {
      data,
      beforeTip: along(tip, angle + 0.35, 9),
      tip,
      label,
      box: hull([start, tip, along(foot, angle, 28)]),
    };
  }

  /** The arrow that marks an initial node. */
  entry(at: Placed): Route {
    const angle = this.freeSide(at, [Math.PI, ...SIDES]);
    const tip = rim(at.node, at.box, along(centreOf(at.box), angle, 1));
    const tail = along(tip, angle, 26);
    return {
      data: `M${xy(tail)}L${xy(along(tip, angle, 5))}`,
      beforeTip: tail,
      tip,
      label: tail,
      box: hull([tail, tip]),
    };
  }

  private take(at: Placed, point: Point) {
    const angles = this.taken.get(at) ?? [];
    angles.push(angleOf(centreOf(at.box), point));
    this.taken.set(at, angles);
  }

  private freeSide(at: Placed, sides: number[]): number {
    const centre = centreOf(at.box);
    const angles = [...(this.taken.get(at) ?? []), ...(at.node.caption ? [Math.PI / 2] : [])];
    const reachAt = (side: number) =>
      boxAround(along(rim(at.node, at.box, along(centre, side, 1)), side, 20), { width: 24, height: 24 });
    const rooms = sides.map((side) => {
      const reach = reachAt(side);
      const gap = angles.reduce((least, angle) => Math.min(least, Math.acos(Math.cos(angle - side))), 0.9);
      const isTaken = (box: Box) => box !== at.box && overlaps(box, reach);
      return this.obstacles.some(isTaken) || this.reaches.some(isTaken) ? gap / 4 : gap;
    });
    const side = sides[rooms.indexOf(Math.max(...rooms))];
    if (this.obstacles.length > 0) this.reaches.push(reachAt(side));
    this.take(at, along(centre, side, 1));
    return side;
  }

  private labelSpot({ label }: GraphEdge, spots: Point[]): Point {
    if (!label || this.obstacles.length === 0) return spots[0];
    const size = labelSize(label);
    const boxes = spots.map((spot) => boxAround(spot, size));
    const isClear = (box: Box) =>
      ![this.obstacles, this.labels].some((list) => list.some((other) => overlaps(box, other)));
    const box = boxes.find(isClear) ?? boxes[0];
    this.labels.push(box);
    return centreOf(box);
  }
}
