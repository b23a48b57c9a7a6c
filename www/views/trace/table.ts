// The table of variables by steps. It is a canvas that draws only what is in sight, so any length scrolls alike.
import type { Box } from "../../draw/geometry";
import { measure, type Painter } from "../../draw/painter";
import { Surface } from "../../draw/surface";
import { table } from "../../ui/controls";
import { h } from "../../ui/dom";
import { download, toCsv } from "../../ui/download";
import { count } from "../../ui/format";
import { valuesTable } from "../../ui/state";
import type { Context } from "../view";
import { type Column, Columns } from "./columns";
import { type Focus, stepCount } from "./focus";
import { drawGutter, gutterWidth, heightOf, middleOf, roomFor, rowsInSight } from "./gutter";
import { isFold, type Line, Lines } from "./lines";
import type { Run } from "./run";
import type { RunNode } from "./tree";
import { loopWords, nodeWords } from "./words";

const ROWS = { top: 30, height: 24 };
const VALUE = { mono: true, size: 12 };
const HEAD = { size: 11.5, bold: true };
const NOTE = { size: 11 };
const PADDING = 9;
/** The step's column is as wide as the words of this many first rows need. */
const SAMPLED = 300;
const NOTE_COLOURS = {
  "no-return": ["fails", "failsSoft"],
  choice: ["mark", "markSoft"],
  write: ["muted", "panel"],
  landmark: ["muted", "panel"],
} as const;

type Placed = Column & { x: number; width: number; isFrozen: boolean };
/** A row, the heading of a column, or with both a value. */
type Target = { line?: Line; name?: string };

export class StepTable {
  readonly columns: Columns;
  readonly surface: Surface<Target>;
  private measured: unknown[] = [];
  private shown: Column[] = [];
  private wordsWidth = 0;
  private revealed: unknown;

  constructor(
    private readonly context: Context,
    private readonly run: Run,
    private readonly focus: Focus,
    private readonly onValue: (name: string, position: number) => unknown,
  ) {
    this.columns = new Columns(context, () => this.measureColumns());
    const csv = () => toCsv([this.titles(), ...this.cells(Lines.all(stepCount(run)))]);
    this.surface = new Surface<Target>({
      label: "Variables by steps",
      draw: (painter, size) => this.draw(painter, size.width),
      scrollSize: (size) => ({ width: this.place(size.width).width, height: heightOf(focus.lines, ROWS) }),
      describe: () => table("Variables by steps", this.titles(), this.cells(focus.lines, true)),
      onPick: (target) => target && this.pick(target),
      tooltip: (target) => this.tooltip(target),
      exports: () => [["CSV table", () => download("run.csv", csv())]],
    });
  }

  render() {
    const { path, loop, node } = this.run;
    const { explanation, level, lines } = this.focus;
    const facts = [path, loop, explanation, level, this.context.property];
    const isNew = facts.some((fact, index) => fact !== this.measured[index]);
    this.measured = facts;
    if (isNew) this.measureColumns();
    if (node && (isNew || node !== this.revealed)) this.surface.reveal(roomFor(ROWS, lines.indexOf(node.depth)));
    // A folded run opens with the step that dooms it in sight.
    if (isNew && level !== "all" && node?.depth === 0 && explanation?.noReturn)
      this.surface.reveal(roomFor(ROWS, lines.indexOf(explanation.noReturn)));
    this.revealed = node;
    this.surface.redraw();
  }

  private async pick({ line, name }: Target) {
    if (!line) return name && this.columns.togglePin(name);
    if (isFold(line)) return this.focus.unfold(line.first, line.last);
    const { depth } = this.nodeAt(line.first);
    await this.run.go(depth);
    if (name) this.onValue(name, depth);
  }

  /** The step that closes a loop leads to an earlier node, which stands in its row with that step. */
  private nodeAt(step: number): RunNode {
    const { path, loop } = this.run;
    if (step < path.length || !loop) return path[step];
    return { ...loop.to, parent: path.at(-1), frame: { ...loop.to.frame, step: loop.step } };
  }

  private wordsOf(line: Line): string {
    const { run, focus } = this;
    if (!isFold(line)) return line.first < run.path.length ? nodeWords(run.path[line.first]) : loopWords(run);
    const steps = count(line.last - line.first + 1, "step");
    return focus.matterAmong(line.first, line.last) > 0 ? steps : `${steps} that the failure does not depend on`;
  }

  private noteOf(line: Line) {
    const highlight = isFold(line) ? undefined : this.focus.highlightAt(line.first);
    return highlight?.note ? { ...highlight, width: measure(highlight.note, NOTE) + 14 } : undefined;
  }

  private measureColumns() {
    const { path, loop } = this.run;
    const { lines } = this.focus;
    const extra = (name: string, length: number, at: Column["at"]) => ({
      name,
      length,
      at,
      changes: true,
      isPinned: false,
    });
    const printed = [...path.map(({ frame }) => frame.step), loop?.step].flatMap((step) => step?.output ?? []);
    const longest = printed.reduce((most, text) => Math.max(most, text.length), 0);
    const extras = [
      path[0]?.frame.clock &&
        extra("time", String(path.at(-1)?.frame.clock?.now).length, (node) => node.frame.clock?.now),
      longest > 0 && extra(OUTPUT, longest, (node) => node.frame.step?.output),
    ];
    const columns = this.columns.of(path);
    columns.splice(columns.filter((column) => column.isPinned).length, 0, ...extras.flatMap((column) => column || []));
    this.shown = columns;
    const sample = Array.from({ length: Math.min(SAMPLED, lines.count) }, (_, index) => lines.at(index));
    if (loop) sample.push(lines.at(lines.count - 1));
    const widths = sample.map((line) => measure(this.wordsOf(line)) + (this.noteOf(line)?.width ?? 0));
    this.wordsWidth = Math.max(0, ...widths) + 2 * PADDING + 8;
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
    // In a folded run the steps say more than the values do.
    const share = this.focus.level === "all" ? 0.4 : 0.6;
    const wordsEnd =
      gutterWidth(this.run) + Math.round(Math.min(Math.max(96, this.wordsWidth), Math.max(spare, room * share)));
    let end = wordsEnd;
    let frozenEnd = wordsEnd;
    const columns = this.shown.map((column, index) => {
      const x = end;
      end += widths[index];
      const isFrozen = column.isPinned && x === frozenEnd && end < room * 0.85;
      if (isFrozen) frozenEnd = end;
      return { ...column, x, width: widths[index], isFrozen };
    });
    this.placed = { room, columns, wordsEnd, frozenEnd, width: end };
    return this.placed;
  }

  private draw(painter: Painter<Target>, room: number) {
    const { visible } = painter;
    const { lines } = this.focus;
    const { columns, wordsEnd, frozenEnd } = this.place(room);
    const isInSight = ({ x, width }: Placed) => x + width > visible.x + frozenEnd && x < visible.x + visible.width;
    const moving = columns.filter((column) => !column.isFrozen && isInSight(column));
    const frozen = columns
      .filter((column) => column.isFrozen)
      .map((column) => ({ ...column, x: column.x + visible.x }));
    const left = { ...visible, width: frozenEnd };
    const [first, end] = rowsInSight(visible, ROWS, lines.count);
    for (let index = first; index < end; index++) painter.hit(rowBox(visible, index), { line: lines.at(index) });
    this.drawRows(painter, visible, moving, visible.x + frozenEnd);
    this.drawRows(painter, left, frozen, visible.x);
    for (let index = first; index < end; index++) this.drawWords(painter, index, visible.x + wordsEnd);
    drawGutter(painter, this.run, lines, ROWS);
    drawHeads(painter, visible, moving);
    drawHeads(painter, left, frozen);
    painter.text("Step", visible.x + gutterWidth(this.run) + 2, visible.y + ROWS.top / 2, { ...HEAD, colour: "muted" });
    const bottom = Math.min(visible.y + visible.height, ROWS.top + lines.count * ROWS.height);
    painter.path(
      `M${visible.x + frozenEnd - 0.5} ${visible.y}V${bottom}M${visible.x} ${visible.y + ROWS.top - 0.5}h${visible.width}`,
      { stroke: "line" },
    );
  }

  /** What lies left of `edge` is covered, and takes no click. */
  private drawRows(painter: Painter<Target>, area: Box, columns: readonly Placed[], edge: number) {
    const { path, at, loop } = this.run;
    const { lines } = this.focus;
    painter.rect(area, { fill: "paper" });
    const [first, end] = rowsInSight(area, ROWS, lines.count);
    for (let index = first; index < end; index++) {
      const line = lines.at(index);
      const node = this.nodeAt(line.last);
      const row = rowBox(area, index);
      const y = middleOf(ROWS, index);
      if (line.first === at && !painter.isExport) painter.rect(row, { fill: "accentSoft" });
      else if (isFold(line)) painter.rect(row, { fill: "panel" });
      else if (loop && line.first >= loop.to.depth) painter.rect(row, { fill: "failsSoft", opacity: 0.4 });
      for (const column of columns) {
        const value = column.at(node);
        const isChanged =
          column.name === OUTPUT ? value !== undefined : line.first > 0 && value !== column.at(path[line.first - 1]);
        const text = String(value ?? "").replaceAll("\n", "↵");
        const style = { ...VALUE, maxWidth: column.width - PADDING - 4 };
        if (isFold(line)) {
          if (isChanged && column.name !== OUTPUT)
            painter.text(text, column.x + PADDING, y, { ...style, colour: "muted" });
          continue;
        }
        if (isChanged)
          painter.rect(
            { x: column.x + 3, y: y - 10, width: column.width - 6, height: 20 },
            { fill: "caveatSoft", radius: 4 },
          );
        const colour = isChanged || line.first === 0 || line.first === at ? "ink" : "muted";
        painter.text(text, column.x + PADDING, y, { ...style, colour, bold: isChanged });
        const x = Math.max(edge, column.x);
        if (Object.hasOwn(node.frame.state.values, column.name))
          painter.hit({ ...row, x, width: column.x + column.width - x }, { line, name: column.name });
      }
    }
  }

  private drawWords(painter: Painter<Target>, index: number, right: number) {
    const { run } = this;
    const line = this.focus.lines.at(index);
    const node = run.path[line.first];
    const x = painter.visible.x + gutterWidth(run) + 2;
    const y = middleOf(ROWS, index);
    const note = this.noteOf(line);
    // In a narrow pane the step's own words come first.
    const noteWidth = note && right - x - note.width > 110 ? note.width : 0;
    const fails = !node || node.frame.step?.failure || note?.kind === "no-return";
    const colour = isFold(line) ? "muted" : fails ? "fails" : "ink";
    painter.text(this.wordsOf(line), x, y, { colour, maxWidth: right - x - 10 - noteWidth });
    if (!note || !noteWidth) return;
    const [ink, fill] = NOTE_COLOURS[note.kind];
    painter.rect({ x: right - noteWidth - 6, y: y - 9, width: noteWidth, height: 18 }, { fill, radius: 9 });
    painter.text(note.note, right - 6 - noteWidth / 2, y, { ...NOTE, colour: ink, align: "center" });
  }

  private tooltip({ line, name }: Target) {
    if (!line) return `${name}: click to pin or unpin`;
    if (isFold(line)) return `Steps ${line.first} to ${line.last}: click to unfold`;
    const { frame, parent } = this.nodeAt(line.first);
    const { state } = frame;
    if (name) return `${name} = ${state.values[name]}: click to see where it came from`;
    const before = parent?.frame.state;
    const changes = Object.entries(state.values).filter(([name, value]) => before && before.values[name] !== value);
    const values = Object.fromEntries(changes.slice(0, 12));
    return [
      h("strong", {}, `Step ${line.first}: ${this.wordsOf(line)}`),
      changes.length > 0 && valuesTable({ ...state, values }),
    ];
  }

  private titles() {
    return ["Step", "Action", ...this.shown.map(({ name }) => name)];
  }

  private cells(lines: Lines, hasNotes = false) {
    const cell = (value: unknown) => (typeof value === "number" ? value : String(value ?? ""));
    return Array.from({ length: lines.count }, (_, index) => {
      const line = lines.at(index);
      const node = this.nodeAt(line.last);
      const note = hasNotes && this.noteOf(line)?.note;
      return [
        isFold(line) ? `${line.first} to ${line.last}` : line.first,
        this.wordsOf(line) + (note ? ` (${note})` : ""),
        ...this.shown.map((column) => (isFold(line) ? "" : cell(column.at(node)))),
      ];
    });
  }
}

/** The column of what each step printed. No variable can have this name. */
const OUTPUT = "(output)";

const rowBox = (area: Box, index: number) => ({ ...area, y: ROWS.top + index * ROWS.height, height: ROWS.height });

function drawHeads(painter: Painter<Target>, area: Box, columns: readonly Placed[]) {
  painter.rect({ ...area, height: ROWS.top }, { fill: "panel" });
  for (const { name, x, width, isPinned } of columns) {
    const style = { ...HEAD, colour: isPinned ? "accent" : "muted", maxWidth: width - PADDING - 2 };
    painter.text(name, x + PADDING, area.y + ROWS.top / 2, style);
    if (isPinned)
      painter.path(`M${x + PADDING} ${area.y + ROWS.top - 4}h${width - 2 * PADDING}`, { stroke: "accent", width: 2 });
    painter.hit({ x, y: area.y, width, height: ROWS.top }, { name });
  }
}
