// The table of variables by steps. It is a canvas that draws only what is in sight, so any length scrolls alike.
import type { Box } from "../../draw/geometry";
import { measure, type Painter } from "../../draw/painter";
import { Surface } from "../../draw/surface";
import { table } from "../../ui/controls";
import { h } from "../../ui/dom";
import { download, toCsv } from "../../ui/download";
import { valuesTable } from "../../ui/state";
import type { Context } from "../view";
import { type Column, Columns } from "./columns";
import { drawGutter, gutterWidth, heightOf, middleOf, roomFor, rowCount, rowsInSight } from "./gutter";
import type { Run } from "./run";
import { loopWords, nodeWords } from "./words";

const ROWS = { top: 30, height: 24 };
const VALUE = { mono: true, size: 12 };
const HEAD = { size: 11.5, bold: true };
const PADDING = 9;
/** The step's column is as wide as the words of this many first steps need. */
const SAMPLED = 300;

type Placed = Column & { x: number; width: number; isFrozen: boolean };
/** A step, or the name of a column. */
type Target = number | string;

export class StepTable {
  readonly columns: Columns;
  readonly surface: Surface<Target>;
  private path: Run["path"] = [];
  private shown: Column[] = [];
  private wordsWidth = 0;
  private revealed: unknown;

  constructor(
    context: Context,
    private readonly run: Run,
  ) {
    this.columns = new Columns(context, () => this.measureColumns());
    this.surface = new Surface<Target>({
      label: "Variables by steps",
      draw: (painter, size) => this.draw(painter, size.width),
      scrollSize: (size) => ({ width: this.place(size.width).width, height: heightOf(run, ROWS) }),
      describe: () => table("Variables by steps", this.titles(), this.cells()),
      onPick: (target) =>
        typeof target === "string" ? this.columns.togglePin(target) : target !== undefined && run.go(target),
      tooltip: (target) => this.tooltip(target),
      exports: () => [["CSV table", () => download("run.csv", toCsv([this.titles(), ...this.cells()]))]],
    });
  }

  render() {
    const { path, node } = this.run;
    if (path !== this.path) this.measureColumns();
    if (node && node !== this.revealed) this.surface.reveal(roomFor(ROWS, node.depth));
    this.revealed = node;
    this.surface.redraw();
  }

  private measureColumns() {
    const { run } = this;
    this.path = run.path;
    const time: Column = {
      name: "time",
      length: String(run.path.at(-1)?.frame.clock?.now).length,
      changes: true,
      isPinned: false,
      at: (node) => node.frame.clock?.now,
    };
    const columns = this.columns.of(run.path);
    columns.splice(columns.filter((column) => column.isPinned).length, 0, ...(run.path[0]?.frame.clock ? [time] : []));
    this.shown = columns;
    const words = [...run.path.slice(0, SAMPLED).map(nodeWords), loopWords(run)];
    this.wordsWidth = measure(words.reduce((a, b) => (b.length > a.length ? b : a))) + 2 * PADDING + 8;
    this.placed = undefined;
    this.surface.redraw();
  }

  private placed?: { room: number; columns: Placed[]; wordsEnd: number; frozenEnd: number; width: number };

  /** Pinned columns stay in sight for as long as they leave room for the others. */
  private place(room: number) {
    if (this.placed?.room === room) return this.placed;
    const digit = measure("0", VALUE);
    const widths = this.shown.map(
      ({ name, length }) =>
        Math.ceil(Math.min(230, Math.max(measure(name, HEAD) + 2, digit * length + 1))) + 2 * PADDING,
    );
    const spare = room - gutterWidth(this.run) - widths.reduce((sum, width) => sum + width, 0);
    const wordsEnd =
      gutterWidth(this.run) + Math.round(Math.min(Math.max(96, this.wordsWidth), Math.max(spare, room * 0.3)));
    let [end, frozenEnd] = [wordsEnd, wordsEnd];
    const columns = this.shown.map((column, index) => {
      const [x, width] = [end, widths[index]];
      end += width;
      const isFrozen = column.isPinned && x === frozenEnd && end < room * 0.75;
      if (isFrozen) frozenEnd = end;
      return { ...column, x, width, isFrozen };
    });
    this.placed = { room, columns, wordsEnd, frozenEnd, width: end };
    return this.placed;
  }

  private draw(painter: Painter<Target>, room: number) {
    const { visible } = painter;
    const { columns, wordsEnd, frozenEnd } = this.place(room);
    const isInSight = ({ x, width }: Placed) => x + width > visible.x + frozenEnd && x < visible.x + visible.width;
    const moving = columns.filter((column) => !column.isFrozen && isInSight(column));
    const frozen = columns
      .filter((column) => column.isFrozen)
      .map((column) => ({ ...column, x: column.x + visible.x }));
    const left = { ...visible, width: frozenEnd };
    this.drawRows(painter, visible, moving);
    this.drawRows(painter, left, frozen);
    this.drawWords(painter, visible.x + wordsEnd);
    drawGutter(painter, this.run, ROWS);
    this.drawHeads(painter, visible, moving);
    this.drawHeads(painter, left, frozen);
    painter.text("Step", visible.x + gutterWidth(this.run) + 2, visible.y + ROWS.top / 2, { ...HEAD, colour: "muted" });
    const bottom = Math.min(visible.y + visible.height, ROWS.top + rowCount(this.run) * ROWS.height);
    painter.path(
      `M${visible.x + frozenEnd - 0.5} ${visible.y}V${bottom}M${visible.x} ${visible.y + ROWS.top - 0.5}h${visible.width}`,
      { stroke: "line" },
    );
  }

  private drawRows(painter: Painter<Target>, area: Box, columns: readonly Placed[]) {
    const { path, at, loop } = this.run;
    painter.rect(area, { fill: "paper" });
    const [first, end] = rowsInSight(area, ROWS, rowCount(this.run));
    for (let index = first; index < end; index++) {
      const node = path[index] ?? loop?.to;
      const y = middleOf(ROWS, index);
      const row = { x: area.x, y: y - ROWS.height / 2, width: area.width, height: ROWS.height };
      if (index === at && !painter.isExport) painter.rect(row, { fill: "accentSoft" });
      else if (loop && index >= loop.to.depth) painter.rect(row, { fill: "failsSoft", opacity: 0.4 });
      if (area === painter.visible) painter.hit(row, node.depth);
      for (const column of columns) {
        const value = column.at(node);
        const isChanged = index > 0 && value !== column.at(path[index - 1]);
        if (isChanged)
          painter.rect(
            { x: column.x + 3, y: y - 10, width: column.width - 6, height: 20 },
            { fill: "caveatSoft", radius: 4 },
          );
        const colour = isChanged || index === 0 || index === at ? "ink" : "muted";
        painter.text(String(value ?? ""), column.x + PADDING, y, {
          ...VALUE,
          colour,
          bold: isChanged,
          maxWidth: column.width - PADDING - 4,
        });
      }
    }
  }

  private drawWords(painter: Painter<Target>, right: number) {
    const { run } = this;
    const x = painter.visible.x + gutterWidth(run) + 2;
    const [first, end] = rowsInSight(painter.visible, ROWS, rowCount(run));
    for (let index = first; index < end; index++) {
      const node = run.path[index];
      const colour = !node || node.frame.step?.failure ? "fails" : "ink";
      painter.text(node ? nodeWords(node) : loopWords(run), x, middleOf(ROWS, index), {
        colour,
        maxWidth: right - x - 6,
      });
    }
  }

  private drawHeads(painter: Painter<Target>, area: Box, columns: readonly Placed[]) {
    painter.rect({ ...area, height: ROWS.top }, { fill: "panel" });
    for (const { name, x, width, isPinned } of columns) {
      const style = { ...HEAD, colour: isPinned ? "accent" : "muted", maxWidth: width - PADDING - 2 };
      painter.text(name, x + PADDING, area.y + ROWS.top / 2, style);
      if (isPinned)
        painter.path(`M${x + PADDING} ${area.y + ROWS.top - 4}h${width - 2 * PADDING}`, { stroke: "accent", width: 2 });
      painter.hit({ x, y: area.y, width, height: ROWS.top }, name);
    }
  }

  private tooltip(target: Target) {
    if (typeof target === "string") return `${target}: click to pin or unpin`;
    const node = this.run.path[target];
    if (!node) return undefined;
    const { state } = node.frame;
    const before = node.parent?.frame.state;
    const changes = Object.entries(state.values).filter(([name, value]) => before && before.values[name] !== value);
    const values = Object.fromEntries(changes.slice(0, 12));
    return [
      h("strong", {}, `Step ${target}: ${nodeWords(node)}`),
      changes.length > 0 && valuesTable({ ...state, values }),
    ];
  }

  private titles() {
    return ["Step", "Action", ...this.shown.map(({ name }) => name)];
  }

  private cells() {
    const cell = (value: unknown) => (typeof value === "number" ? value : String(value ?? ""));
    return this.run.path.map((node) => [
      node.depth,
      nodeWords(node),
      ...this.shown.map((column) => cell(column.at(node))),
    ]);
  }
}
