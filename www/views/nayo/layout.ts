// Places a NAYO graph. A machine's OR-nodes form a ring, so that no NO-edge hides another, the rings are set in
// rows with linked machines close together, and each AND-node takes the free spot nearest to its neighbours.
import { type Box, boxAround, centreOf, contains, grow, type Point, type Size, union } from "../../draw/geometry";

export interface Ring {
  ids: string[];
  nodeWidth: number;
}

const NODE_HEIGHT = 34;
/** The room between boxes, in which the AND-nodes go, and the pitch of their spots. */
const AISLE = 78;
const PITCH = 32;
const MOST_SWAPS = 600;

type Shape = Size & { offsets: Point[] };

function shapeOf({ ids, nodeWidth }: Ring): Shape {
  const { length } = ids;
  const reach = length === 1 ? 0 : 0.5 / Math.sin(Math.PI / length);
  const [across, down] = [reach * (nodeWidth + 26), reach * (NODE_HEIGHT + (length === 2 ? 30 : 44))];
  const angles = ids.map((_, at) => (2 * Math.PI * at) / length);
  const offsets = angles.map((angle) => ({ x: across * Math.sin(angle), y: -down * Math.cos(angle) }));
  const width = 2 * Math.max(...offsets.map(({ x }) => x)) + nodeWidth + 24;
  return { offsets, width, height: 2 * down + NODE_HEIGHT + 44 };
}

/** The box of each shape, when they are set in this order in centred rows of at most this width. */
function inRows(shapes: Shape[], order: number[], most: number): Box[] {
  const rows: number[][] = [[]];
  const widthOf = (row: number[]) => row.reduce((sum, at) => sum + shapes[at].width + AISLE, -AISLE);
  for (const at of order) {
    const last = rows[rows.length - 1];
    if (last.length > 0 && widthOf([...last, at]) > most) rows.push([at]);
    else last.push(at);
  }
  const boxes: Box[] = [];
  let top = 0;
  for (const row of rows) {
    const height = Math.max(...row.map((at) => shapes[at].height));
    let left = -widthOf(row) / 2;
    for (const at of row) {
      boxes[at] = boxAround({ x: left + shapes[at].width / 2, y: top + height / 2 }, shapes[at]);
      left += shapes[at].width + AISLE;
    }
    top += height + AISLE;
  }
  return boxes;
}

const distance = (a: Point, b: Point) => Math.hypot(a.x - b.x, a.y - b.y);

/** Swaps rings for as long as that brings linked ones closer. */
function arrange(shapes: Shape[], links: [number, number][], room: Size): Box[] {
  const area = shapes.reduce((sum, { width, height }) => sum + (width + AISLE) * (height + AISLE), 0);
  const shrink = (most: number) => {
    const { width, height } = union(inRows(shapes, [...shapes.keys()], most));
    return Math.max(width / room.width, height / room.height);
  };
  const widths = [1, 1.15, 1.3, 1.6].map((factor) => factor * Math.sqrt((area * room.width) / room.height));
  const most = widths.reduce((best, width) => (shrink(width) < shrink(best) ? width : best));
  function cost(order: number[]) {
    const boxes = inRows(shapes, order, most);
    const height = Math.max(...boxes.map((box) => box.y + box.height));
    return links.reduce(
      (sum, [a, b]) => sum + distance(centreOf(boxes[a]), centreOf(boxes[b])),
      (height * links.length) / 2,
    );
  }
  let order = [...shapes.keys()];
  let least = cost(order);
  const { length } = order;
  for (let swap = 0; swap < Math.min(MOST_SWAPS, 3 * length * length); swap++) {
    const [a, b] = [swap % length, (swap + 1 + Math.floor(swap / length)) % length];
    const tried = [...order];
    [tried[a], tried[b]] = [order[b], order[a]];
    const price = cost(tried);
    if (price < least) [order, least] = [tried, price];
  }
  return inRows(shapes, order, most);
}

/** The centre of every node. Those that are in no ring are AND-nodes. */
export function place(rings: Ring[], gates: string[], edges: [string, string][], room: Size): Map<string, Point> {
  const owners = new Map(rings.flatMap(({ ids }, ring) => ids.map((id) => [id, ring])));
  const neighbours = new Map<string, string[]>([...owners.keys(), ...gates].map((id) => [id, []]));
  for (const [from, to] of edges) {
    neighbours.get(from)?.push(to);
    neighbours.get(to)?.push(from);
  }
  // An AND-node's first edge comes from its own machine, which it links to the others.
  const ringOf = (id: string) => owners.get(id) ?? owners.get(neighbours.get(id)?.[0] ?? "") ?? 0;
  const links = edges.map((ends) => ends.map(ringOf) as [number, number]).filter(([a, b]) => a !== b);
  const shapes = rings.map(shapeOf);
  const boxes = arrange(shapes, links, room);
  const centres = new Map<string, Point>();
  for (const [ring, { ids }] of rings.entries()) {
    const { x, y } = centreOf(boxes[ring]);
    for (const [at, offset] of shapes[ring].offsets.entries())
      centres.set(ids[at], { x: x + offset.x, y: y + 8 + offset.y });
  }

  const walls = boxes.map((box) => grow(box, 18));
  const taken = new Set<string>();
  for (const gate of gates) {
    const around = (neighbours.get(gate) ?? []).flatMap((id) => centres.get(id) ?? []);
    const [column, row] = (["x", "y"] as const).map(
      (axis) => around.reduce((sum, point) => sum + point[axis], 0) / around.length / PITCH,
    );
    const isFree = ({ x, y }: Point) => !taken.has(`${x} ${y}`) && !walls.some((wall) => contains(wall, { x, y }));
    for (let radius = 0; !centres.has(gate); radius += 0.5) {
      const angles = Array.from({ length: 1 + 16 * radius }, (_, at) => (at * Math.PI) / (8 * radius || 1));
      const spots = angles.map((angle) => ({
        x: PITCH * Math.round(column + radius * Math.cos(angle)),
        y: PITCH * Math.round(row + radius * Math.sin(angle)),
      }));
      const spot = spots.find(isFree);
      if (!spot) continue;
      centres.set(gate, spot);
      taken.add(`${spot.x} ${spot.y}`);
    }
  }
  // A small graph can afford more air, in which its edges run straight.
  const air = centres.size <= 25 ? 1.4 : 1;
  return new Map([...centres].map(([id, { x, y }]) => [id, { x: x * air, y: y * air }]));
}
