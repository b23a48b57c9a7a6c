// A Gantt chart of the run, over a table of how long each state lasts.
import { ticks } from "d3-array";
import { clamp, type Size } from "../../draw/geometry";
import { measure, type Painter } from "../../draw/painter";
import { Surface } from "../../draw/surface";
import { table } from "../../ui/controls";
import { fill, h } from "../../ui/dom";
import { download, toCsv } from "../../ui/download";
import { formatNumber } from "../../ui/format";
import { series } from "../../ui/theme";
import type { Run } from "../trace/run";
import type { Context } from "../view";
import { type Chart, timeOf, timeTitle } from "./chart";
import { endOf, STATISTICS, type Stay, statistics, staysOf } from "./stays";

const TOP = 30;
const RIGHT = 16;
const FOOT = 44;
/** The chart scrolls sideways once its steps would be closer than this. */
const LEAST_STEP = 6;

export class GanttChart implements Chart {
  private readonly surface: Surface<Stay>;
  private readonly figures = h("div", { class: "charts-figures" });
  readonly element: HTMLElement;
  private lanes = new Map<string, Stay[]>();
  private colours = new Map<string, number>();
  private left = 0;
  private shown: { path?: unknown; node?: unknown } = {};

  constructor(
    private readonly context: Context,
    private readonly run: Run,
  ) {
    const rows = () =>
      [...this.lanes.values()].flat().map(({ lane, words, from, to, isOver }) => [lane, words, from, isOver ? to : ""]);
    const titles = ["Who", "State", "From", "To"];
    this.surface = new Surface<Stay>({
      label: "Gantt chart",
      draw: (painter, size) => this.draw(painter, size),
      scrollSize: (size) => this.measure(size),
      describe: () => table("Gantt chart", titles, rows()),
      onPick: (stay) => stay && run.go(stay.step),
      tooltip: ({ lane, words, from, to, isOver }) =>
        `${lane}: ${words}, from ${formatNumber(from)}${isOver ? ` to ${formatNumber(to)}` : ""}`,
      exports: () => [["CSV table", () => download("gantt-chart.csv", toCsv([titles, ...rows()]))]],
    });
    this.element = h("div", { class: "column grow" }, this.surface.element, this.figures);
  }

  render() {
    const { path, node } = this.run;
    if (path !== this.shown.path) {
      this.lanes = staysOf(path, ["cpn", "pnml"].includes(this.context.model.language));
      const kinds = new Set([...this.lanes.values()].flatMap((stays) => stays.map(({ kind }) => kind)));
      this.colours = new Map([...kinds].map((kind, index) => [kind, index]));
      this.left =
        24 + clamp(Math.max(0, ...[...this.lanes.keys()].map((lane) => measure(lane, { bold: true }))), 64, 140);
      const rows = statistics(this.lanes);
      fill(
        this.figures,
        rows.length > 0 && table(`How long each state lasts, in ${timeTitle(path)}`, STATISTICS, rows),
      );
    }
    if (node && node !== this.shown.node) this.revealTime(timeOf(node));
    this.shown = { path, node };
    this.surface.redraw();
  }

  private revealTime(time: number) {
    const { size } = this.surface;
    const top = this.surface.element.querySelector(".surface-port")?.scrollTop ?? 0;
    this.surface.reveal({ x: this.measure(size).x(time) - this.left - 24, y: top, width: this.left + 96, height: 1 });
  }

  private measure(size: Size) {
    const lane = clamp((size.height - TOP - FOOT) / this.lanes.size, 28, 56);
    const width = Math.max(size.width, this.left + RIGHT + this.run.path.length * LEAST_STEP);
    const scale = (width - this.left - RIGHT) / endOf(this.run.path);
    return {
      width,
      height: Math.floor(TOP + this.lanes.size * lane + FOOT),
      lane,
      scale,
      x: (time: number) => this.left + time * scale,
    };
  }

  private draw(painter: Painter<Stay>, size: Size) {
    const { visible } = painter;
    const { path, node, loop } = this.run;
    const { x, lane: height, scale } = this.measure(size);
    const [start, stop] = [visible.x + this.left, visible.x + visible.width];
    const bottom = TOP + this.lanes.size * height;
    const marks = ticks(
      visible.x / scale,
      Math.min(endOf(path), (stop - this.left - RIGHT) / scale),
      visible.width / 110,
    ).filter(Number.isInteger);
    for (const mark of marks) painter.path(`M${Math.round(x(mark)) + 0.5} ${TOP}V${bottom}`, { stroke: "line" });
    for (const [row, stays] of [...this.lanes.values()].entries()) {
      for (const stay of stays.filter(({ from, to }) => x(to) > start && x(from) < stop && to > from)) {
        const left = Math.max(x(stay.from), start - 4);
        const box = {
          x: left + 0.5,
          y: TOP + (row + 0.16) * height,
          width: Math.max(1, Math.min(x(stay.to), stop + 4) - left - 1.5),
          height: height * 0.68,
        };
        const colour = series(this.colours.get(stay.kind) ?? 0);
        painter.rect(box, { fill: "paper" });
        painter.rect(box, { fill: colour, opacity: 0.3, radius: 3 });
        painter.rect(box, { stroke: colour, radius: 3 });
        const style = { size: 11.5, align: "center", maxWidth: box.width - 4 } as const;
        if (box.width > 34 || measure(stay.words, style) < style.maxWidth)
          painter.text(stay.words, box.x + box.width / 2, box.y + box.height / 2, style);
        painter.hit(box, stay);
      }
    }
    if (node && !painter.isExport)
      painter.path(`M${x(timeOf(node))} ${TOP}V${bottom + 4}`, { stroke: "accent", width: 2.5 });
    if (loop) {
      const [from, to] = [x(timeOf(loop.to)), x(endOf(path))];
      painter.path(`M${from} ${bottom}v6H${to}v-6`, { stroke: "fails", width: 1.75 });
      painter.text("repeats for ever", Math.min(Math.max(from, start), to - 170), bottom + 17, {
        size: 11,
        colour: "fails",
      });
    }
    painter.rect({ ...visible, width: this.left - 3 }, { fill: "paper" });
    for (const [row, lane] of [...this.lanes.keys()].entries()) {
      painter.text(lane, visible.x + 12, TOP + (row + 0.5) * height, { bold: true, maxWidth: this.left - 18 });
    }
    painter.rect({ ...visible, height: TOP - 2 }, { fill: "panel" });
    const small = { size: 11, colour: "muted" };
    painter.text(timeTitle(path), visible.x + 12, visible.y + 14, small);
    for (const mark of marks) painter.text(formatNumber(mark), x(mark), visible.y + 14, { ...small, align: "center" });
  }
}
