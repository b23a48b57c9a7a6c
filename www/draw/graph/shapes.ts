// The size, outline and drawing of one node.
import { type Box, centreOf, grow, type Point, type Size } from "../geometry";
import { measure, type Painter, type Style } from "../painter";
import type { GraphNode } from "./types";

const LABEL = { size: 13, bold: true, align: "center" } as const;
const LINE = { size: 11.5, align: "center" } as const;
const LINE_HEIGHT = 15;
const WIDEST = 220;
/** Below the first scale text is hard to read, and below the second it is of no use. */
export const COMFORTABLE = 0.75;
const LEGIBLE = 0.33;
/** The size on the screen that brief text aims at, and the least that is worth drawing. */
const BRIEF_SIZE = 12;
const LEAST_SIZE = 5;

/** An export is looked at closely, so it has all its text. */
export const isLegible = ({ scale, isExport }: Painter<unknown>) => isExport || scale >= LEGIBLE;
export const isSmall = ({ scale, isExport }: Painter<unknown>) => !isExport && scale < COMFORTABLE;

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
  if (node.brief && isSmall(painter)) drawBrief(painter, node.brief, node, box);
  else if (isLegible(painter)) drawText(painter, node, box);
  if (isLegible(painter)) drawTags(painter, node, box);
  node.decorate?.(painter, box);
}

function drawBrief(painter: Painter<unknown>, lines: readonly string[], node: GraphNode, box: Box) {
  const style = { align: "center", bold: node.label !== undefined, colour: node.textColour } as const;
  const maxWidth = box.width - 6;
  const widest = Math.max(...lines.map((line) => measure(line, { ...style, size: 1e2 }))) / 1e2;
  const fitting = Math.max(LINE.size, (0.98 * maxWidth) / widest);
  const size = Math.min(BRIEF_SIZE / painter.scale, (box.height - 6) / (1.15 * lines.length), fitting);
  if (size * painter.scale < LEAST_SIZE) return;
  const { x, y } = centreOf(box);
  for (const [row, line] of lines.entries()) {
    const middle = y + (row - (lines.length - 1) / 2) * size * 1.15;
    painter.text(line, x, middle, { ...style, size, maxWidth, opacity: node.opacity });
  }
}

function drawText(painter: Painter<unknown>, node: GraphNode, box: Box) {
  const { label, lines = [], opacity, textColour: colour } = node;
  const { x, y } = centreOf(box);
  const top = y - textHeight(node) / 2;
  const common = { colour, opacity, maxWidth: Math.min(WIDEST + 1, box.width - 4) };
  if (label) painter.text(label, x, top + 8.5, { ...LABEL, ...common });
  for (const [row, line] of lines.entries()) {
    const style = { ...LINE, ...common, colour: node.lineColours?.[row] ?? colour };
    painter.text(line, x, top + (label ? 17 : 0) + (row + 0.5) * LINE_HEIGHT, style);
  }
}

/** The caption and the badge. */
function drawTags(painter: Painter<unknown>, node: GraphNode, box: Box) {
  const { caption, badge, opacity } = node;
  const { x } = centreOf(box);
  if (caption)
    painter.text(caption, x, box.y + box.height + 11, { ...LINE, opacity, halo: true, maxWidth: WIDEST + 1 });
  if (!badge) return;
  // It grows with brief text, for as long as it does not crowd that out.
  const growth = node.brief && isSmall(painter) && painter.scale > 0.5 ? 0.8 / painter.scale : 1;
  const style = { size: 10.5 * growth, bold: true, align: "center", colour: "paper" } as const;
  const height = 17 * growth;
  const width = Math.max(height, measure(badge, style) + 9);
  const pill = { x: box.x + box.width - width + 7 * growth, y: box.y - height + 9, width, height };
  const fill = node.badgeColour ?? node.stroke ?? "muted";
  painter.rect(pill, { fill, stroke: "paper", width: 1.5, radius: height / 2 });
  painter.text(badge, pill.x + width / 2, pill.y + height / 2, style);
}
