// The size, outline and drawing of one node.
import { type Box, centreOf, grow, type Point, type Size } from "../geometry";
import { measure, type Painter, type Style } from "../painter";
import type { GraphNode } from "./types";

const LABEL = { size: 13, bold: true, align: "center" } as const;
const LINE = { size: 11.5, align: "center" } as const;
const LINE_HEIGHT = 15;
const WIDEST = 220;
/** Below this scale, text is too small to read. */
export const LEGIBLE = 0.33;

const textHeight = ({ label, lines = [] }: GraphNode) => (label ? 17 : 0) + lines.length * LINE_HEIGHT;

export function sizeOf(node: GraphNode): Size {
  if (node.size) return node.size;
  const { label = "", lines = [], shape } = node;
  const width = Math.ceil(
    Math.min(WIDEST, Math.max(measure(label, LABEL), ...lines.map((line) => measure(line, LINE)))),
  );
  const height = textHeight(node);
  const diameter = Math.max(34, Math.ceil(Math.hypot(width, height)) + 10);
  if (shape === "circle") return { width: diameter, height: diameter };
  if (shape === "ellipse") return { width: Math.max(40, width * 1.25 + 18), height: height * 1.3 + 12 };
  if (shape === "diamond") return { width: Math.max(34, width * 1.5 + 28), height: height * 1.6 + 20 };
  return { width: Math.max(44, width + 22), height: Math.max(30, height + 14) };
}

export const captionWidth = ({ caption }: GraphNode) => (caption ? Math.min(WIDEST, measure(caption, LINE)) : 0);

/** Where a line from the node's centre towards a point leaves it, with a little air. */
export function rim(node: GraphNode, box: Box, towards: Point): Point {
  const centre = centreOf(box);
  const [dx, dy] = [towards.x - centre.x, towards.y - centre.y];
  const [u, v] = [Math.abs(dx) / (box.width / 2 + 2), Math.abs(dy) / (box.height / 2 + 2)];
  const isCurved = node.shape === "circle" || node.shape === "ellipse";
  const reach = (isCurved ? Math.hypot(u, v) : node.shape === "diamond" ? u + v : (u ** 12 + v ** 12) ** (1 / 12)) || 1;
  return { x: centre.x + dx / reach, y: centre.y + dy / reach };
}

function outline(painter: Painter<unknown>, { shape = "round" }: GraphNode, box: Box, by: number, style: Style) {
  const { x, y, width, height } = grow(box, by);
  if (shape === "diamond") {
    painter.path(
      `M${x + width / 2} ${y}l${width / 2} ${height / 2}l${-width / 2} ${height / 2}L${x} ${y + height / 2}z`,
      style,
    );
  } else if (shape === "circle" || shape === "ellipse") painter.ellipse({ x, y, width, height }, style);
  else painter.rect({ x, y, width, height }, { ...style, radius: (shape === "round" ? 10 : 2) + by });
}

export function drawNode(painter: Painter<unknown>, node: GraphNode, box: Box) {
  const { fill = "paper", stroke = "edge", width = 1.25, dash, opacity } = node;
  if (node.selected && !painter.isExport) outline(painter, node, box, 4.5, { stroke: "accent", width: 3 });
  if (opacity !== undefined) outline(painter, node, box, 0, { fill: "paper" });
  outline(painter, node, box, 0, { fill, stroke, width, dash, opacity });
  if (node.double) outline(painter, node, box, -3.5, { stroke, width: 1, opacity });
  if (painter.scale >= LEGIBLE) drawText(painter, node, box);
  node.decorate?.(painter, box);
}

function drawText(painter: Painter<unknown>, node: GraphNode, box: Box) {
  const { label, lines = [], caption, badge, opacity, textColour: colour } = node;
  const { x, y } = centreOf(box);
  const top = y - textHeight(node) / 2;
  const common = { colour, opacity, maxWidth: Math.min(WIDEST + 1, box.width - 4) };
  if (label) painter.text(label, x, top + 8.5, { ...LABEL, ...common });
  for (const [row, line] of lines.entries()) {
    const style = { ...LINE, ...common, colour: node.lineColours?.[row] ?? colour };
    painter.text(line, x, top + (label ? 17 : 0) + (row + 0.5) * LINE_HEIGHT, style);
  }
  if (caption)
    painter.text(caption, x, box.y + box.height + 11, { ...LINE, opacity, halo: true, maxWidth: WIDEST + 1 });
  if (!badge) return;
  const style = { size: 10.5, bold: true, align: "center", colour: "paper" } as const;
  const width = Math.max(17, measure(badge, style) + 9);
  const pill = { x: box.x + box.width - width + 7, y: box.y - 8, width, height: 17 };
  painter.rect(pill, { fill: node.badgeColour ?? node.stroke ?? "muted", stroke: "paper", width: 1.5, radius: 9 });
  painter.text(badge, pill.x + width / 2, pill.y + 8.5, style);
}
