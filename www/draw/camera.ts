// Which part of a drawing is in sight: one camera pans and zooms, one scrolls, and one stands still.
import { select } from "d3-selection";
import { zoom, zoomIdentity, zoomTransform } from "d3-zoom";
import { h } from "../ui/dom";
import { type Box, centreOf, clamp, contains, grow, type Point, type Size } from "./geometry";

/** A point of the drawing appears on the canvas at `point * k + (x, y)`. */
export type Transform = Point & { k: number };

export interface Camera {
  /** Called before each drawing. */
  transform(size: Size): Transform;
  /** All that an export shows. */
  whole(size: Size): Box;
  reveal(box: Box, size: Size): void;
}

export const stillCamera: Camera = {
  transform: () => ({ x: 0, y: 0, k: 1 }),
  whole: (size) => ({ x: 0, y: 0, ...size }),
  reveal() {},
};

/** The canvas stays put in a box that scrolls natively over an empty element of the drawing's size. */
export function scrollCamera(port: HTMLElement, content: (size: Size) => Size, onMove: () => void): Camera {
  const extent = port.appendChild(h("div", { class: "surface-extent" }));
  port.classList.add("scrolls");
  port.addEventListener("scroll", onMove);
  function stretch(size: Size) {
    const { width, height } = content(size);
    extent.style.cssText = `width:${width}px;height:${height}px`;
  }
  return {
    transform(size) {
      stretch(size);
      return { x: -port.scrollLeft, y: -port.scrollTop, k: 1 };
    },
    whole(size) {
      const { width, height } = content(size);
      return { x: 0, y: 0, width, height };
    },
    reveal({ x, y, width, height }, size) {
      stretch(size);
      if (width <= size.width) port.scrollLeft = clamp(port.scrollLeft, x + width - size.width, x);
      port.scrollTop = clamp(port.scrollTop, y + height - size.height, y);
    },
  };
}

const MARGIN = 20;
/** Room for the buttons that float over the bottom of the canvas. */
const TOOLS = 40;
const LARGEST_FIT = 1.35;
const LEAST_SCALE = 0.02;

export class ZoomCamera implements Camera {
  /** Until the user moves it, the camera keeps the whole drawing in sight, or as much as `leastFit` allows. */
  private follows = true;
  /** If that is only a part: its middle, and what must be in it. */
  private middle?: Point;
  private wanted?: Box;
  private readonly behaviour = zoom<HTMLElement, unknown>().scaleExtent([LEAST_SCALE, 6]).clickDistance(4);

  constructor(
    private readonly port: HTMLElement,
    private readonly bounds: () => Box,
    onMove: () => void,
    isTaken: (event: MouseEvent) => boolean,
    private leastFit = LEAST_SCALE,
  ) {
    // In someone else's page, the wheel and one finger go on scrolling that page until the picture is clicked.
    const isOurs = () => !port.closest(".embedded") || port.matches(":focus");
    this.behaviour
      .filter((event) => {
        if (event.type === "wheel") return event.ctrlKey || isOurs();
        if (event.type === "touchstart") return event.touches.length > 1 || isOurs();
        return !event.button && !isTaken(event);
      })
      .on("zoom", (event) => {
        if (!event.sourceEvent) return;
        this.follows = false;
        onMove();
      });
    select(port).call(this.behaviour).on("dblclick.zoom", null);
  }

  transform(size: Size): Transform {
    if (this.follows) {
      const area = this.whole();
      const height = size.height - TOOLS;
      const k = clamp(Math.min(size.width / area.width, height / area.height), this.leastFit, LARGEST_FIT);
      this.middle = this.middleIn(area, { width: size.width / k, height: height / k });
      this.centre(this.middle, k, { width: size.width, height });
    }
    return zoomTransform(this.port);
  }

  /** Moves the least that keeps the wanted part in sight, and the sight within the drawing. */
  private middleIn(area: Box, sight: Size): Point {
    const wanted = this.wanted && grow(this.wanted, 2 * MARGIN);
    const along = (axis: "x" | "y", side: "width" | "height") => {
      const half = Math.min(sight[side], area[side]) / 2;
      const last = (this.middle ?? centreOf(area))[axis];
      const near = wanted ? clamp(last, wanted[axis] + wanted[side] - half, wanted[axis] + half) : last;
      return clamp(near, area[axis] + half, area[axis] + area[side] - half);
    };
    return { x: along("x", "width"), y: along("y", "height") };
  }

  whole(): Box {
    return grow(this.bounds(), MARGIN);
  }

  reveal(box: Box, size: Size) {
    this.wanted = box;
    if (this.follows) return;
    const now = zoomTransform(this.port);
    const [x, y] = now.apply([centreOf(box).x, centreOf(box).y]);
    if (!contains(grow({ x: 0, y: 0, ...size }, -40), { x, y })) this.centre(centreOf(box), now.k, size);
  }

  /** Looks closely at one place. */
  lookAt(point: Point, k: number, size: Size) {
    this.follows = false;
    this.centre(point, k, size);
  }

  fit() {
    this.follows = true;
    this.middle = undefined;
  }

  /** From now on a fit is of the whole drawing, however small that makes it. */
  fitWhole() {
    this.leastFit = LEAST_SCALE;
    this.fit();
  }

  hold() {
    this.follows = false;
  }

  zoomBy(factor: number) {
    this.follows = false;
    this.behaviour.scaleBy(select(this.port), factor);
  }

  panBy(dx: number, dy: number) {
    this.follows = false;
    const { k } = zoomTransform(this.port);
    this.behaviour.translateBy(select(this.port), dx / k, dy / k);
  }

  private centre({ x, y }: Point, k: number, size: Size) {
    const placed = zoomIdentity.translate(size.width / 2 - x * k, size.height / 2 - y * k).scale(k);
    this.behaviour.transform(select(this.port), placed);
  }
}
