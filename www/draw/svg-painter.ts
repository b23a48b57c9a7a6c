// Paints into an SVG document.
import { svg } from "../ui/dom";
import { type Colour, MONO, SANS } from "../ui/theme";
import { n, Painter, type Style, type TextStyle } from "./painter";

export class SvgPainter<Target> extends Painter<Target> {
  private readonly content = svg("g", { "stroke-linejoin": "round", "stroke-linecap": "round" });

  /** A paint may also be a `url()`, which a viewer would fetch. */
  protected override colour(colour: Colour): string {
    const resolved = super.colour(colour);
    return CSS.supports("color", resolved) && !/url|\\/i.test(resolved) ? resolved : super.colour("ink");
  }

  path(d: string, { fill, stroke, width, dash, opacity }: Style) {
    const paint = { fill: fill ? this.colour(fill) : "none", stroke: stroke && this.colour(stroke), opacity };
    this.content.append(svg("path", { d, ...paint, "stroke-width": width, "stroke-dasharray": dash?.join(" ") }));
  }

  protected write(text: string, x: number, y: number, style: TextStyle) {
    const attributes = {
      x: n(x),
      y: n(y),
      "font-family": style.mono ? MONO : SANS,
      "font-size": style.size ?? 12,
      "font-weight": style.bold ? 600 : undefined,
      "text-anchor": { left: undefined, center: "middle", right: "end" }[style.align ?? "left"],
      transform: style.rotate ? `rotate(${style.rotate} ${n(x)} ${n(y)})` : undefined,
      fill: this.colour(style.colour ?? "ink"),
      opacity: style.opacity,
      ...(style.halo && { stroke: this.colour("paper"), "stroke-width": 4, "paint-order": "stroke" }),
    };
    // XML cannot hold these characters, even escaped.
    this.content.append(svg("text", attributes, text.replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, " ")));
  }

  document(title: string): string {
    const { x, y, width, height } = this.visible;
    const frame = { viewBox: [x, y, width, height].map(n).join(" "), width: n(width), height: n(height) };
    return new XMLSerializer().serializeToString(svg("svg", frame, svg("title", {}, title), this.content));
  }
}
