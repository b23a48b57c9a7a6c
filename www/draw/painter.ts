// What a drawing routine draws with. The same routine paints the screen, a PNG and an SVG.
import { type Colour, MONO, resolveColour, SANS } from "../ui/theme";
import { type Box, boxAround, type Point } from "./geometry";

export interface Style {
  fill?: Colour;
  stroke?: Colour;
  /** Of the stroke; 1 if left out. */
  width?: number;
  dash?: readonly number[];
  opacity?: number;
}

export interface TextStyle {
  colour?: Colour;
  /** In pixels; 12 if left out. */
  size?: number;
  bold?: boolean;
  mono?: boolean;
  align?: "left" | "center" | "right";
  /** Outlines the text in the background's colour, so that it can be read over lines. */
  halo?: boolean;
  /** Clockwise, in degrees. */
  rotate?: number;
  /** Longer text is cut, and ends in an ellipsis. */
  maxWidth?: number;
  opacity?: number;
}

const fontOf = ({ size = 12, bold, mono }: TextStyle) => `${bold ? 600 : 400} ${size}px ${mono ? MONO : SANS}`;

let ruler: CanvasRenderingContext2D | undefined;

export function measure(text: string, style: TextStyle = {}): number {
  ruler ??= document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;
  ruler.font = fontOf(style);
  return ruler.measureText(text).width;
}

function cutToFit(text: string, style: TextStyle): string {
  const { maxWidth } = style;
  if (maxWidth === undefined) return text;
  const width = measure(text, style);
  if (width <= maxWidth) return text;
  const kept = [...text].slice(0, Math.max(0, Math.floor((text.length * maxWidth) / width)));
  while (kept.length > 0 && measure(`${kept.join("")}…`, style) > maxWidth) kept.pop();
  return kept.length > 0 ? `${kept.join("")}…` : "";
}

export const n = (value: number) => Math.round(value * 100) / 100;

export abstract class Painter<Target = unknown> {
  /** The areas that answer to the pointer, the topmost last. */
  readonly hits: { box: Box; target: Target }[] = [];

  constructor(
    /** The part of the drawing in sight. A long drawing can skip the rest. */
    readonly visible: Box,
    /** Screen pixels to a unit. Small text can be left out when this is low. */
    readonly scale: number,
    readonly isDark: boolean,
    /** True for an export, which should leave out hover effects. */
    readonly isExport: boolean,
  ) {}

  /** `data` is SVG path data. */
  abstract path(data: string, style: Style): void;
  protected abstract write(text: string, x: number, y: number, style: TextStyle): void;

  /** `y` is the middle of the line. */
  text(text: string, x: number, y: number, style: TextStyle = {}) {
    this.write(cutToFit(text, style), x, y + (style.size ?? 12) * 0.35, style);
  }

  hit(box: Box, target: Target) {
    this.hits.push({ box, target });
  }

  rect({ x, y, width, height }: Box, style: Style & { radius?: number }) {
    const r = n(Math.max(0, Math.min(style.radius ?? 0, width / 2, height / 2)));
    const [across, down] = [n(width - 2 * r), n(height - 2 * r)];
    const corner = (dx: number, dy: number) => (r ? `a${r} ${r} 0 0 1 ${dx * r} ${dy * r}` : "");
    const sides = `h${across}${corner(1, 1)}v${down}${corner(-1, 1)}h${-across}${corner(-1, -1)}v${-down}${corner(1, -1)}`;
    this.path(`M${n(x + r)} ${n(y)}${sides}z`, style);
  }

  ellipse({ x, y, width, height }: Box, style: Style) {
    const half = (dx: number) => `a${n(width / 2)} ${n(height / 2)} 0 0 1 ${n(dx)} 0`;
    this.path(`M${n(x)} ${n(y + height / 2)}${half(width)}${half(-width)}z`, style);
  }

  circle(centre: Point, radius: number, style: Style) {
    this.ellipse(boxAround(centre, { width: 2 * radius, height: 2 * radius }), style);
  }

  line(points: readonly Point[], style: Style) {
    if (points.length > 1) this.path(`M${points.map(({ x, y }) => `${n(x)} ${n(y)}`).join("L")}`, style);
  }

  polygon(points: readonly Point[], style: Style) {
    if (points.length > 1) this.line([...points, points[0]], style);
  }

  /** The head of an arrow that comes from the direction of `from`. */
  arrowhead(from: Point, tip: Point, { stroke = "edge", width = 1, opacity }: Style) {
    const angle = Math.atan2(tip.y - from.y, tip.x - from.x);
    const length = 6.5 + 1.8 * width;
    const back = (turn: number, by: number) => ({
      x: tip.x - by * Math.cos(angle + turn),
      y: tip.y - by * Math.sin(angle + turn),
    });
    this.polygon([tip, back(0.42, length), back(0, length * 0.75), back(-0.42, length)], { fill: stroke, opacity });
  }

  arrow(from: Point, to: Point, style: Style) {
    const short = 1 - 5 / Math.max(5, Math.hypot(to.x - from.x, to.y - from.y));
    const end = { x: from.x + (to.x - from.x) * short, y: from.y + (to.y - from.y) * short };
    this.line([from, end], { stroke: "edge", ...style });
    this.arrowhead(from, to, style);
  }

  protected colour(colour: Colour): string {
    return resolveColour(colour, this.isDark);
  }
}

export class CanvasPainter<Target> extends Painter<Target> {
  constructor(
    private readonly context: CanvasRenderingContext2D,
    ...frame: ConstructorParameters<typeof Painter>
  ) {
    super(...frame);
    context.lineJoin = "round";
    context.lineCap = "round";
  }

  path(data: string, { fill, stroke, width = 1, dash = [], opacity = 1 }: Style) {
    const { context } = this;
    const path = new Path2D(data);
    context.globalAlpha = opacity;
    if (fill) {
      context.fillStyle = this.colour(fill);
      context.fill(path);
    }
    if (stroke) {
      context.strokeStyle = this.colour(stroke);
      context.lineWidth = width;
      context.setLineDash(dash as number[]);
      context.stroke(path);
    }
  }

  protected write(text: string, x: number, y: number, style: TextStyle) {
    const { context } = this;
    context.save();
    context.translate(x, y);
    context.rotate(((style.rotate ?? 0) * Math.PI) / 180);
    context.font = fontOf(style);
    context.textAlign = style.align ?? "left";
    context.globalAlpha = style.opacity ?? 1;
    if (style.halo) {
      context.strokeStyle = this.colour("paper");
      context.lineWidth = 4;
      context.setLineDash([]);
      context.strokeText(text, 0, 0);
    }
    context.fillStyle = this.colour(style.colour ?? "ink");
    context.fillText(text, 0, 0);
    context.restore();
  }
}
