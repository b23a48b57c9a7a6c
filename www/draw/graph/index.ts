// A node-link graph on a surface. Give it the whole graph whenever anything changes:
// it lays out again only when the structure has changed, and nodes keep their places.
import type { Child } from "../../ui/dom";
import { download } from "../../ui/download";
import { type Box, type Point, union } from "../geometry";
import { layOut } from "../layout";
import type { Layout, LayoutTask } from "../layout/task";
import type { Painter } from "../painter";
import { type Drag, fileStem, Surface } from "../surface";
import { Band, type Sketcher } from "./band";
import { GraphPicture } from "./picture";
import { labelSize } from "./routes";
import { COMFORTABLE, captionWidth, isSmall, sizeOf } from "./shapes";
import { graphDot, graphTable } from "./text";
import type { Graph, GraphEdge, GraphNode } from "./types";

export type { Graph, GraphEdge, GraphGroup, GraphNode } from "./types";

export interface DiagramOptions {
  /** What the picture is. It also names exported files. */
  label: string;
  /** `spread`, the default, suits cycles and keeps nodes in place. The others make layers, as for control flow. */
  layout?: LayoutTask["method"];
  /** Whether a graph too large to read whole opens on a part of it, which `reveal` chooses. */
  staysReadable?: boolean;
  onPick?(node: GraphNode | undefined): void;
  /** Without this, a click on an edge is a click on no node. */
  onPickEdge?(edge: GraphEdge): void;
  /** Hears that `isBrief` has changed. */
  onBrief?(): void;
  /** In place of the table of nodes and edges. */
  describe?(): Child;
  /** Draws more on top, such as a sweep line. `boxOf` says where the nodes are. */
  overlay?(painter: Painter<unknown>): void;
}

const isNode = (part?: GraphNode | GraphEdge): part is GraphNode => part !== undefined && "id" in part;

export class Diagram {
  readonly surface: Surface<GraphNode | GraphEdge>;
  readonly element: HTMLElement;
  /** Whether the picture is so small that nodes show their brief text. */
  isBrief = false;
  /** While this is set, a drag from a node draws an edge, unless Shift is held. */
  sketcher?: Sketcher;
  private band?: Band;
  private picture = new GraphPicture({ nodes: [], edges: [] }, new Map());
  private wanted = this.picture.graph;
  private centres = new Map<string, Point>();
  private readonly pins = new Map<string, Point>();
  private routes: Layout["routes"];
  /** The structure that was last sent for layout, and the wait for it. */
  private structure = "";
  private placing: Promise<void> = Promise.resolve();
  private hovered?: string;

  constructor(private readonly options: DiagramOptions) {
    const { label, onPick, onPickEdge, overlay } = options;
    this.surface = new Surface<GraphNode | GraphEdge>({
      label,
      bounds: () => this.picture.bounds,
      leastFit: options.staysReadable ? COMFORTABLE : undefined,
      draw: (painter) => {
        this.picture.draw(painter, painter.isExport ? undefined : this.hovered);
        overlay?.(painter);
        this.band?.draw(painter);
        this.noteScale(painter);
      },
      describe: options.describe ?? (() => graphTable(label, this.picture.graph, onPick)),
      tooltip: ({ tooltip }) => (typeof tooltip === "function" ? tooltip() : tooltip),
      onPick:
        onPick && ((part) => (isNode(part) ? onPick(part) : part && onPickEdge ? onPickEdge(part) : onPick(undefined))),
      onHover: (part) => {
        this.hovered = isNode(part) ? part.id : undefined;
        this.surface.redraw();
      },
      onDrag: (part, by, drag) => isNode(part) && this.drag(part.id, by, drag),
      onDrop: () => this.drop(),
      onDoubleClick: (at) => this.sketcher?.add(at),
      exports: () => [["DOT graph", () => download(`${fileStem(label)}.dot`, graphDot(this.picture.graph))]],
    });
    this.element = this.surface.element;
  }

  /** Resolves once the graph is placed. Edges whose ends are not among the nodes are left out. */
  async show(given: Graph): Promise<void> {
    const ids = new Set(given.nodes.map((node) => node.id));
    const graph = { ...given, edges: given.edges.filter(({ from, to }) => ids.has(from) && ids.has(to)) };
    this.wanted = graph;
    const structure = JSON.stringify([
      graph.nodes.map((node) => [node.id, node.group, node.at, Object.values(sizeOf(node)).map((side) => side >> 4)]),
      graph.edges.map(({ from, to }) => [from, to]),
    ]);
    if (structure !== this.structure) {
      this.structure = structure;
      this.placing = this.place(graph, structure);
    }
    await this.placing;
    if (graph === this.wanted) this.present(graph);
  }

  /** Forgets where nodes were, so that the next `show` lays out afresh and fits the view. */
  forget() {
    this.centres = new Map();
    this.structure = "";
  }

  /** Lays the present graph out afresh. */
  tidy(): Promise<void> {
    this.forget();
    return this.show(this.wanted);
  }

  /** Says where a node that is still to come should stand. With no place, it goes beside the picture. */
  pin(id: string, at?: Point) {
    const { x, y, width, height } = this.picture.bounds;
    const beside = width < height ? { x: x + width + 70, y: y + height / 2 } : { x: x + width / 2, y: y + height + 70 };
    this.pins.set(id, at ?? beside);
    if (at) this.surface.hold();
    else this.surface.fit();
  }

  boxOf(id: string): Box | undefined {
    return this.picture.nodes.get(id)?.box;
  }

  /** Pans, if need be, to bring these nodes into sight. */
  reveal(...ids: string[]) {
    const boxes = ids.flatMap((id) => this.boxOf(id) ?? []);
    if (boxes.length > 0) this.surface.reveal(union(boxes));
  }

  private present(graph: Graph) {
    this.picture = new GraphPicture(graph, this.centres, this.routes, this.options.layout === "down");
    this.surface.redraw();
  }

  private noteScale(painter: Painter<unknown>) {
    if (painter.isExport || isSmall(painter) === this.isBrief) return;
    this.isBrief = !this.isBrief;
    this.options.onBrief?.();
  }

  private drag(id: string, by: Point, { at, isShifted }: Drag) {
    const from = this.picture.nodes.get(id);
    if (!this.sketcher || isShifted || !from) return this.move(id, by);
    this.band ??= new Band(from);
    this.band.stretch(at, this.picture.nodes.values());
    this.surface.redraw();
  }

  private drop() {
    if (this.sketcher) this.band?.release(this.sketcher);
    this.band = undefined;
    this.surface.redraw();
  }

  private move(id: string, by: Point) {
    const { graph } = this.picture;
    const centre = this.centres.get(id);
    if (!centre || graph !== this.wanted) return;
    this.centres.set(id, { x: centre.x + by.x, y: centre.y + by.y });
    this.routes = this.routes?.map((route, at) =>
      graph.edges[at].from === id || graph.edges[at].to === id ? undefined : route,
    );
    this.present(graph);
  }

  private async place(graph: Graph, structure: string) {
    const method = this.options.layout ?? "spread";
    for (const { id } of graph.nodes) {
      const pin = this.pins.get(id);
      if (pin) this.centres.set(id, pin);
    }
    const known = graph.nodes.filter((node) => this.centres.has(node.id)).length;
    const isFamiliar = known > 0 && 2 * known >= graph.nodes.length;
    const keepsPlaces = isFamiliar && method === "spread" && !graph.groups?.length;
    const task = layoutTask(graph, (node) => node.at ?? (keepsPlaces ? this.centres.get(node.id) : undefined));
    const { width, height } = this.surface.size;
    const room = width > 120 && height > 120 ? { width, height } : { width: 700, height: 600 };
    const layout = graph.nodes.every((node) => node.at)
      ? { centres: [] }
      : await layOut({ ...task, method, room }, () => structure === this.structure);
    if (!layout || structure !== this.structure) return;
    const routes = "routes" in layout ? layout.routes?.values() : undefined;
    this.routes = routes && graph.edges.map((edge) => (edge.loose ? undefined : routes.next().value));
    this.centres = new Map(graph.nodes.map((node, at) => [node.id, node.at ?? layout.centres[at]]));
    for (const id of this.centres.keys()) this.pins.delete(id);
    if (!isFamiliar) this.surface.fit();
  }
}

function layoutTask(graph: Graph, pinOf: (node: GraphNode) => Point | undefined): Pick<LayoutTask, "nodes" | "edges"> {
  const numbers = new Map(graph.nodes.map((node, at) => [node.id, at]));
  const groups = new Map(graph.groups?.map((group, at) => [group.id, at]));
  const nodes = graph.nodes.map((node) => {
    const { width, height } = sizeOf(node);
    const size = { width: Math.max(width, captionWidth(node)), height: height + (node.caption ? 24 : 0) };
    return { ...size, group: groups.get(node.group as string), pinned: pinOf(node), isRoot: node.initial };
  });
  const edges = graph.edges
    .filter((edge) => !edge.loose)
    .map(({ from, to, label }) => ({
      from: numbers.get(from) as number,
      to: numbers.get(to) as number,
      label: label ? labelSize(label) : undefined,
    }));
  return { nodes, edges };
}
