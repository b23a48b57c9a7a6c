// A message sequence chart: a lifeline for each process, or in a plain net for each transition.
import type { MessageView } from "#wasm";
import { clamp } from "../../draw/geometry";
import { measure, type Painter } from "../../draw/painter";
import { Surface } from "../../draw/surface";
import { table } from "../../ui/controls";
import { series } from "../../ui/theme";
import { drawGutter, gutterWidth, heightOf, middleOf, roomFor, rowsInSight } from "../trace/gutter";
import type { Run } from "../trace/run";
import type { RunNode } from "../trace/tree";
import { actionWords, nodeWords } from "../trace/words";
import type { Chart } from "./chart";

const ROWS = { top: 38, height: 42 };
const BOX_HEIGHT = 22;
const LABEL = { size: 11, halo: true, colour: "muted" };

/** One step on its lifeline. */
interface Event {
  lane: number;
  words: string;
  fails: boolean;
  /** What it receives that no step of the run sent, and what it sends that none receives. */
  found: string[];
  lost: string[];
}

interface Arrow {
  from: { lane: number; row: number };
  to: { lane: number; row: number };
  words: string;
}

const messageWords = ({ channel, text }: MessageView) => (text ? `${channel}: ${text}` : channel);

/** A receive takes the oldest equal message that was sent on its channel. */
function correspond(run: Run) {
  const lanes = new Map(Object.keys(run.path[0]?.frame.lanes ?? {}).map((name, lane) => [name, lane]));
  function laneOf(name: string) {
    const lane = lanes.get(name) ?? lanes.size;
    lanes.set(name, lane);
    return lane;
  }
  const moves = run.path.map(({ frame }) => frame);
  if (run.loop?.step) moves.push({ ...run.loop.to.frame, step: run.loop.step });
  const events: (Event | undefined)[] = [undefined];
  const arrows: Arrow[] = [];
  const underWay = new Map<string, Arrow["from"][]>();
  for (let row = 1; row < moves.length; row++) {
    const { process, messages = [], failure } = moves[row].step ?? {};
    const lane = laneOf(process ?? messages[0]?.from ?? messages[0]?.to ?? "model");
    const event: Event = {
      lane,
      words: actionWords(moves[row], moves[row - 1].state),
      fails: !!failure,
      found: [],
      lost: [],
    };
    events.push(event);
    for (const message of messages) {
      const words = messageWords(message);
      const [from, to] = [message.from, message.to].map((name) =>
        name === undefined ? undefined : { lane: laneOf(name), row },
      );
      const queue = underWay.get(words) ?? [];
      underWay.set(words, queue);
      const source = from ?? queue.shift();
      if (!source) event.found.push(words);
      else if (to) arrows.push({ from: source, to, words });
      else queue.push(source);
    }
  }
  for (const [words, queue] of underWay) for (const { row } of queue) events[row]?.lost.push(words);
  return { lanes: [...lanes.keys()], events, arrows: joined(arrows) };
}

/** Arrows between the same two events become one. */
function joined(arrows: readonly Arrow[]): Arrow[] {
  const byEnds = new Map<string, Arrow>();
  for (const arrow of arrows) {
    const ends = `${arrow.from.row} ${arrow.from.lane} ${arrow.to.row} ${arrow.to.lane}`;
    const earlier = byEnds.get(ends);
    byEnds.set(ends, earlier ? { ...arrow, words: `${earlier.words}, ${arrow.words}` } : arrow);
  }
  return [...byEnds.values()];
}

export class SequenceChart implements Chart {
  private readonly surface: Surface<number>;
  readonly element: HTMLElement;
  private chart: ReturnType<typeof correspond> = { lanes: [], events: [], arrows: [] };
  private shown: { path?: unknown; loop?: unknown; node?: RunNode } = {};

  constructor(private readonly run: Run) {
    this.surface = new Surface<number>({
      label: "Sequence chart",
      draw: (painter, size) => this.draw(painter, this.laneWidth(size.width)),
      scrollSize: ({ width }) => ({
        width: gutterWidth(run) + this.chart.lanes.length * this.laneWidth(width),
        height: heightOf(run, ROWS),
      }),
      describe: () => this.describe(),
      onPick: (row) => row !== undefined && run.go(row),
      tooltip: (row) => run.path[row] && `Step ${row}: ${nodeWords(run.path[row])}`,
    });
    this.element = this.surface.element;
  }

  render() {
    const { path, loop, node } = this.run;
    if (path !== this.shown.path || loop !== this.shown.loop) this.chart = correspond(this.run);
    if (node && node !== this.shown.node) this.surface.reveal(roomFor(ROWS, node.depth));
    this.shown = { path, loop, node };
    this.surface.redraw();
  }

  private laneWidth(room: number) {
    return Math.floor(
      clamp((room - gutterWidth(this.run) - 8) / this.chart.lanes.length, 112, this.chart.lanes.length > 1 ? 340 : 600),
    );
  }

  private draw(painter: Painter<number>, laneWidth: number) {
    const { run } = this;
    const { visible } = painter;
    const { lanes, events, arrows } = this.chart;
    const xOf = (lane: number) => Math.round(gutterWidth(run) + (lane + 0.5) * laneWidth) + 0.5;
    const widthOf = (event?: Event) => (event ? Math.min(laneWidth - 14, measure(event.words) + 16) : 0);
    const [first, end] = rowsInSight(visible, ROWS, events.length);
    const band = (row: number) => ({ ...visible, y: ROWS.top + row * ROWS.height, height: ROWS.height });
    if (!painter.isExport) painter.rect(band(run.at), { fill: "accentSoft" });
    const bottom = Math.min(visible.y + visible.height, ROWS.top + events.length * ROWS.height);
    for (const lane of lanes.keys())
      painter.path(`M${xOf(lane)} ${visible.y}V${bottom}`, { stroke: series(lane), opacity: 0.5, width: 1.5 });

    const labels: (() => void)[] = [];
    for (const { from, to, words } of arrows.filter(({ from, to }) => to.row >= first - 1 && from.row <= end)) {
      const side = Math.sign(to.lane - from.lane);
      // A lifeline already joins a process's own steps.
      if (side === 0) continue;
      const edge = ({ lane, row }: Arrow["from"], towards: number) => {
        const event = events[row]?.lane === lane ? events[row] : undefined;
        return { x: xOf(lane) + (towards * widthOf(event)) / 2, y: middleOf(ROWS, row) };
      };
      const [start, tip] = [edge(from, side), edge(to, -side)];
      painter.arrow(start, tip, { stroke: series(from.lane), width: 1.25 });
      const maxWidth = Math.max(laneWidth - 24, Math.abs(tip.x - start.x) - 16);
      const y = (start.y + tip.y) / 2 - (from.row === to.row ? BOX_HEIGHT / 2 + 6 : 0);
      // Half a row keeps the label of a slanting arrow between the rows of boxes.
      const clear = from.row !== to.row && (to.row - from.row) % 2 === 0 ? ROWS.height / 2 : 0;
      const x = start.x + (tip.x - start.x) * (0.5 + (clear && clear / (tip.y - start.y)));
      labels.push(() => painter.text(words, x, y + clear, { ...LABEL, align: "center", maxWidth }));
    }
    for (const draw of labels) draw();
    for (let row = first; row < end; row++) {
      const event = events[row];
      if (row < run.path.length) painter.hit(band(row), row);
      if (event) drawEvent(painter, event, xOf(event.lane), middleOf(ROWS, row), widthOf(event), laneWidth);
    }
    if (visible.x > 0) painter.rect({ ...visible, width: gutterWidth(run) }, { fill: "paper" });
    drawGutter(painter, run, ROWS);
    painter.rect({ ...visible, height: ROWS.top }, { fill: "panel" });
    for (const [lane, name] of lanes.entries()) {
      const width = Math.min(laneWidth - 10, measure(name, { bold: true }) + 24);
      painter.rect(
        { x: xOf(lane) - width / 2, y: visible.y + 7, width, height: 24 },
        { fill: "paper", stroke: series(lane), width: 2, radius: 12 },
      );
      painter.text(name, xOf(lane), visible.y + 19, { bold: true, align: "center", maxWidth: width - 10 });
    }
  }

  private describe() {
    const { lanes, events, arrows } = this.chart;
    const sent = (row: number) =>
      arrows.filter(({ from }) => from.row === row).map(({ to, words }) => `${words} to ${lanes[to.lane]}`);
    const rows = events
      .slice(0, 2000)
      .flatMap((event, row) =>
        event ? [[row, lanes[event.lane], event.words, [...sent(row), ...event.lost].join("; ")]] : [],
      );
    return table("Sequence chart", ["Step", "Process", "Action", "Sends"], rows);
  }
}

function drawEvent(painter: Painter<unknown>, event: Event, x: number, y: number, width: number, laneWidth: number) {
  const stroke = event.fails ? "fails" : series(event.lane);
  const box = { x: x - width / 2, y: y - BOX_HEIGHT / 2, width, height: BOX_HEIGHT };
  painter.rect(box, { fill: event.fails ? "failsSoft" : "paper", stroke, width: 1.25, radius: 4 });
  painter.text(event.words, x, y, { align: "center", maxWidth: width - 8 });
  // A message with one end outside the run starts or ends in a dot, where there is room for one.
  const room = (laneWidth - width) / 2 - 8;
  if (room < 44) return;
  for (const [side, messages] of [
    [-1, event.found],
    [1, event.lost],
  ] as const) {
    if (messages.length === 0) continue;
    const [near, far] = [
      { x: x + (side * width) / 2, y },
      { x: x + side * (width / 2 + 20), y },
    ];
    painter.arrow(side < 0 ? far : near, side < 0 ? near : far, { stroke: "edge" });
    painter.circle({ x: far.x + side * 2, y }, 3, { fill: "edge" });
    painter.text(messages.join(", "), far.x + side * 9, y, {
      ...LABEL,
      align: side < 0 ? "right" : "left",
      maxWidth: room - 22,
    });
  }
}
