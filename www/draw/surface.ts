// A sharp canvas around one drawing routine. It brings pan and zoom or scrolling, tooltips, picking by pointer
// and keyboard, a table in place of the picture, and export.
import { iconButton, type MenuItem, menu } from "../ui/controls";
import { type Child, fill, h, refill } from "../ui/dom";
import { download } from "../ui/download";
import { type Camera, scrollCamera, stillCamera, type Transform, ZoomCamera } from "./camera";
import { pagesOf, toPng, toSvg } from "./export";
import { type Box, centreOf, clamp, contains, grow, type Point, type Size } from "./geometry";
import { CanvasPainter, type Painter } from "./painter";

export interface Drag {
  /** Where the pointer is in the drawing. */
  at: Point;
  /** Whether Shift was held when the drag began. */
  isShifted: boolean;
}

export interface SurfaceOptions<Target> {
  /** What the picture is, such as "State graph". It also names exported files. */
  label: string;
  /** `size` is that of the canvas, in CSS pixels. */
  draw(painter: Painter<Target>, size: Size): void;
  /** The same facts as a table or text. */
  describe(): Child;
  /** Give this for a drawing that pans and zooms: the area that it covers. */
  bounds?(): Box;
  /** It opens at no smaller a scale than this, on the part that was last revealed. */
  leastFit?: number;
  /** Or this for one that scrolls: its size. With neither, the drawing fills the canvas. */
  scrollSize?(size: Size): Size;
  /** A click or Enter on an area given to `painter.hit`, or a click on none. */
  onPick?(target: Target | undefined): void;
  onHover?(target: Target | undefined): void;
  /** Give this to let targets be dragged, by so much at a time. */
  onDrag?(target: Target, by: Point, drag: Drag): void;
  onDrop?(): void;
  /** On no target. */
  onDoubleClick?(at: Point): void;
  tooltip?(target: Target): Child;
  /** More entries for the export menu. */
  exports?(): readonly MenuItem[];
}

/** The most pages of a long drawing that are saved at once, from the one in sight. */
const MOST_PAGES = 8;

const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

export class Surface<Target = never> {
  private readonly canvas = h("canvas");
  private readonly port = h("div", { class: "surface-port", tabindex: 0, role: "img" }, this.canvas);
  private readonly tip = h("div", { class: "tooltip", role: "status", hidden: true });
  private readonly text = h("div", { class: "surface-text", hidden: true });
  private readonly tableButton = iconButton("table", "Show as text", () => this.toggleText());
  /** It takes the free height of a column. Give it a height anywhere else. */
  readonly element = h("div", { class: "surface" }, this.port, this.text, this.tip);
  private readonly camera: Camera;
  private readonly zoom?: ZoomCamera;
  private view: Transform = { x: 0, y: 0, k: 1 };
  private hits: Painter<Target>["hits"] = [];
  private hovered?: Target;
  /** The pointer's last move, while it rests on a part. */
  private pointer?: MouseEvent;
  /** The index in `hits` that the keyboard is on. */
  private keyed = -1;
  private frame = 0;
  private wasDragged = false;

  constructor(private readonly options: SurfaceOptions<Target>) {
    const { bounds, scrollSize, onDrag, label, leastFit } = options;
    const moved = () => {
      this.hover(undefined);
      this.repaint();
    };
    const isDrag = (event: MouseEvent) => !!onDrag && !!this.hitAt(event);
    this.zoom = bounds && new ZoomCamera(this.port, bounds, moved, isDrag, leastFit);
    this.camera = this.zoom ?? (scrollSize ? scrollCamera(this.port, scrollSize, moved) : stillCamera);
    this.port.setAttribute("aria-label", `${label}. N and P move through its parts, and Enter picks one.`);
    this.tableButton.setAttribute("aria-pressed", "false");
    this.element.append(this.tools());
    this.listen();
    new ResizeObserver(() => this.repaint()).observe(this.port);
  }

  get size(): Size {
    return { width: this.port.clientWidth, height: this.port.clientHeight };
  }

  /** Call this when the data changes. Calls within one frame draw once. */
  redraw() {
    if (!this.text.hidden) refill(this.text, this.options.describe());
    this.repaint();
  }

  /** Scrolls or pans, if need be, to bring this part of the drawing into sight. */
  reveal(box: Box) {
    this.camera.reveal(box, this.size);
    this.repaint();
  }

  /** Shows the whole drawing, and goes on doing so until the user pans or zooms. */
  fit() {
    this.zoom?.fit();
    this.repaint();
  }

  /** Stops following the whole drawing. */
  hold() {
    this.zoom?.hold();
  }

  focus() {
    this.port.focus({ preventScroll: true });
  }

  lookAt(point: Point, scale: number) {
    this.zoom?.lookAt(point, scale, this.size);
    this.repaint();
  }

  private get isDark() {
    return this.element.closest(".dark") !== null;
  }

  private repaint() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      this.paint();
    });
  }

  private paint() {
    const { canvas, size } = this;
    if (size.width === 0 || size.height === 0) return;
    const [width, height] = [size.width, size.height].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    canvas.style.cssText = `width:${size.width}px;height:${size.height}px`;
    this.view = this.camera.transform(size);
    const { x, y, k } = this.view;
    const context = canvas.getContext("2d") as CanvasRenderingContext2D;
    context.resetTransform();
    context.clearRect(0, 0, width, height);
    context.scale(width / size.width, height / size.height);
    context.transform(k, 0, 0, k, x, y);
    const visible = { x: -x / k, y: -y / k, width: size.width / k, height: size.height / k };
    const painter = new CanvasPainter<Target>(context, visible, k, this.isDark, false);
    this.options.draw(painter, size);
    this.hits = painter.hits;
    const keyed = this.hits[this.keyed];
    // What is under the pointer may have changed, and its tooltip with it.
    const under = this.pointer && this.hitAt(this.pointer)?.target;
    if (this.pointer && under !== undefined) this.showTip(under, this.pointOf(this.pointer));
    else if (this.pointer) this.hover(undefined);
    if (!keyed) return;
    painter.rect(grow(keyed.box, 5), { stroke: "accent", width: 2 / k, dash: [4 / k], radius: 8 });
    this.showTip(keyed.target, { x: centreOf(keyed.box).x * k + x, y: (keyed.box.y + keyed.box.height) * k + y });
  }

  private tools() {
    const { zoom } = this;
    const zoomButtons = zoom && [
      iconButton("minus", "Zoom out", () => this.zoomBy(1 / 1.4)),
      iconButton("plus", "Zoom in", () => this.zoomBy(1.4)),
      iconButton("fit", "Fit to view", () => this.fitWhole()),
    ];
    const exports = menu(
      iconButton("download", "Export", () => {}),
      () => [
        ["SVG picture", () => this.save("svg")],
        ["PNG picture", () => this.save("png")],
        ...(this.options.exports?.() ?? []),
      ],
    );
    return h("div", { class: "surface-tools" }, zoomButtons, this.tableButton, exports);
  }

  private fitWhole() {
    this.zoom?.fitWhole();
    this.repaint();
  }

  private zoomBy(factor: number) {
    this.zoom?.zoomBy(factor);
    this.repaint();
  }

  private toggleText() {
    this.text.hidden = !this.text.hidden;
    this.port.inert = !this.text.hidden;
    this.tableButton.setAttribute("aria-pressed", String(!this.text.hidden));
    this.redraw();
  }

  private async save(format: "svg" | "png") {
    const { options, size, isDark } = this;
    const area = this.camera.whole(size);
    const draw = (painter: Painter<Target>) => options.draw(painter, size);
    const stem = fileStem(options.label);
    if (format === "svg") return download(`${stem}.svg`, toSvg(options.label, area, isDark, draw));
    // Shrunk to fit one picture, a long run could not be read.
    const pages = options.scrollSize ? pagesOf(area) : [area];
    const inSight = pages.findLastIndex(({ x, y }) => x <= -this.view.x && y <= -this.view.y);
    const first = clamp(inSight, 0, Math.max(0, pages.length - MOST_PAGES));
    for (const [index, page] of pages.slice(first, first + MOST_PAGES).entries()) {
      const file = await toPng(page, isDark, draw);
      if (file) download(`${stem}${pages.length > 1 ? `-${first + index + 1}-of-${pages.length}` : ""}.png`, file);
    }
  }

  private pointOf(event: MouseEvent): Point {
    const { left, top } = this.port.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }

  private placeOf(event: MouseEvent): Point {
    const { x, y } = this.pointOf(event);
    return { x: (x - this.view.x) / this.view.k, y: (y - this.view.y) / this.view.k };
  }

  private hitAt(event: MouseEvent) {
    const point = this.placeOf(event);
    return this.hits.findLast(({ box }) => contains(box, point));
  }

  private listen() {
    const { port } = this;
    port.addEventListener("pointermove", (event) => {
      if (event.buttons === 0 && this.keyed < 0) this.hover(this.hitAt(event)?.target, event);
      else this.leaveKeyboard();
    });
    port.addEventListener("pointerleave", () => this.hover(undefined));
    port.addEventListener("pointerdown", (event) => this.startDrag(event));
    port.addEventListener("click", (event) => {
      this.focus();
      if (!this.wasDragged) this.options.onPick?.(this.hitAt(event)?.target);
    });
    port.addEventListener(
      "dblclick",
      (event) => this.hitAt(event) || this.options.onDoubleClick?.(this.placeOf(event)),
    );
    port.addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey || !this.press(event.key)) return;
      event.preventDefault();
      event.stopPropagation();
    });
    port.addEventListener("blur", () => this.leaveKeyboard());
    this.element.addEventListener("themechange", () => this.repaint());
  }

  private startDrag(down: PointerEvent) {
    this.wasDragged = false;
    const { onDrag } = this.options;
    const hit = this.hitAt(down);
    if (!onDrag || !hit || down.button !== 0 || down.pointerType === "touch") return;
    let last = down;
    const move = (event: PointerEvent) => {
      const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
      if (!this.wasDragged && Math.hypot(dx, dy) < 4) return;
      this.wasDragged = true;
      last = event;
      this.zoom?.hold();
      this.hover(undefined);
      onDrag(
        hit.target,
        { x: dx / this.view.k, y: dy / this.view.k },
        { at: this.placeOf(event), isShifted: down.shiftKey },
      );
    };
    const drop = () => {
      this.port.removeEventListener("pointermove", move);
      if (this.wasDragged) this.options.onDrop?.();
    };
    this.port.setPointerCapture(down.pointerId);
    this.port.addEventListener("pointermove", move);
    this.port.addEventListener("lostpointercapture", drop, { once: true });
  }

  /** Says whether the key did something. */
  private press(key: string): boolean {
    const step = { n: 1, p: -1 }[key.toLowerCase()];
    if (step && this.hits.length > 0) {
      this.keyed = (Math.max(this.keyed, step < 0 ? 0 : -1) + step + this.hits.length) % this.hits.length;
      this.reveal(this.hits[this.keyed].box);
    } else if (key === "Enter" && this.hits[this.keyed]) this.options.onPick?.(this.hits[this.keyed].target);
    else if (key === "Escape" && this.keyed >= 0) this.leaveKeyboard();
    else if (!this.zoom) return false;
    else if (key in ARROWS) this.zoom.panBy(-60 * ARROWS[key][0], -60 * ARROWS[key][1]);
    else if (key === "+" || key === "=" || key === "-") this.zoomBy(key === "-" ? 1 / 1.4 : 1.4);
    else if (key === "0") this.fitWhole();
    else return false;
    this.repaint();
    return true;
  }

  private leaveKeyboard() {
    if (this.keyed < 0) return;
    this.keyed = -1;
    this.tip.hidden = true;
    this.repaint();
  }

  private hover(target: Target | undefined, pointer?: MouseEvent) {
    this.pointer = target === undefined ? undefined : pointer;
    this.port.classList.toggle("over-target", target !== undefined && !!this.options.onPick);
    if (target !== undefined && pointer) this.showTip(target, this.pointOf(pointer));
    else this.tip.hidden = true;
    if (target === this.hovered) return;
    this.hovered = target;
    this.options.onHover?.(target);
  }

  private showTip(target: Target, at: Point) {
    const { tip, size } = this;
    const content = this.options.tooltip?.(target);
    tip.hidden = !content;
    if (!content) return;
    fill(tip, content);
    const below = at.y + 16 + tip.offsetHeight < size.height;
    const left = clamp(at.x + 12, 4, Math.max(4, size.width - tip.offsetWidth - 4));
    tip.style.translate = `${left}px ${below ? at.y + 16 : Math.max(4, at.y - tip.offsetHeight - 12)}px`;
  }
}

export const fileStem = (label: string) => label.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-");
