// What the layout worker is asked, and what it answers. Nodes and groups are numbered.
import type { Point, Size } from "../geometry";

export interface LayoutNode extends Size {
  group?: number;
  /** Its centre, if that is already settled. */
  pinned?: Point;
  isRoot?: boolean;
}

export interface LayoutEdge {
  from: number;
  to: number;
  label?: Size;
}

export interface LayoutTask {
  method: "down" | "right" | "spread";
  nodes: LayoutNode[];
  edges: LayoutEdge[];
  /** The canvas, whose shape the drawing should suit. */
  room: Size;
}

export interface Layout {
  centres: Point[];
  /** For each edge, where the method finds one: the points that it passes, and the centre of its label. */
  routes?: ({ via: Point[]; label?: Point } | undefined)[];
}
