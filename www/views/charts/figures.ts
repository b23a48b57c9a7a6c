// Line, histogram and pie drawings of an expression's values.
import { ticks } from "d3-array";
import type { Value } from "#wasm";
import { type Axis, drawAxes } from "../../draw/axes";
import { boxAround, type Size } from "../../draw/geometry";
import type { Painter } from "../../draw/painter";
import { formatNumber } from "../../ui/format";
import { series } from "../../ui/theme";

export interface Series {
  values: readonly Value[];
  times: readonly number[];
}

export interface Data {
  expression: string;
  runs: readonly Series[];
  timeTitle: string;
  /** What a histogram or a pie counts, and those values. */
  unit: string;
  counted: readonly Value[];
  /** The cursor's step, when the one run is the run on show. */
  at?: number;
}

/** A part of a drawing: its words, and the steps that it stands for. */
export interface Part {
  words: string;
  has(value: Value, step: number): boolean;
}

export interface Bin extends Part {
  count: number;
}

/** Clear of the buttons that float over the bottom of the canvas. */
const frame = (size: Size) => ({ x: 0, y: 6, width: size.width, height: size.height - 18 });
const isNumber = (value: Value): value is number => typeof value === "number";
const inOrder = (a: Value, b: Value) => String(a).localeCompare(String(b), "en", { numeric: true });

function extent(numbers: Iterable<number>): [number, number] {
  let [least, most] = [Infinity, -Infinity];
  for (const number of numbers) [least, most] = [Math.min(least, number), Math.max(most, number)];
  return least > most ? [0, 1] : [least, most];
}

/** A bin for each value or, past `most` of them, for each round range of numbers or each of the commonest. */
export function binsOf(values: readonly Value[], most: number): Bin[] {
  const counts = new Map<Value, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  const distinct = [...counts.keys()];
  const bin = (words: string, has: (value: Value) => boolean) => {
    return {
      words,
      has,
      count: distinct.reduce<number>((sum, value) => sum + (has(value) ? (counts.get(value) ?? 0) : 0), 0),
    };
  };
  if (distinct.length > 0 && distinct.every(isNumber)) {
    const [least, greatest] = extent(distinct);
    const marks = ticks(least, greatest + 1, most / 1.6);
    const width = greatest - least < most ? 1 : Math.max(1, Math.round(marks[1] - marks[0]));
    const first = Math.floor(least / width) * width;
    return Array.from({ length: Math.floor((greatest - first) / width) + 1 }, (_, index) => {
      const from = first + index * width;
      return bin(
        width === 1 ? String(from) : `${from}–${from + width - 1}`,
        (value) => Number(value) >= from && Number(value) < from + width,
      );
    });
  }
  const commonest = distinct.toSorted((a, b) => (counts.get(b) ?? 0) - (counts.get(a) ?? 0));
  const kept = new Set(distinct.length > most ? commonest.slice(0, most - 1) : distinct);
  const bins = [...kept].sort(inOrder).map((one) => bin(String(one), (value) => value === one));
  return kept.size < distinct.length ? [...bins, bin("others", (value) => !kept.has(value))] : bins;
}

/** Values that are not numbers are spread over the axis in order. */
export function scaleOf({ runs, expression }: Data): { axis: Axis; level(value: Value): number; end: number } {
  const distinct = [...new Set(runs.flatMap((run) => run.values))];
  const end = extent(runs.map((run) => run.times.at(-1) ?? 0))[1];
  if (distinct.every(isNumber)) {
    const [least, max] = extent(distinct);
    return { axis: { min: Math.min(0, least), max, integer: true, title: expression }, level: Number, end };
  }
  const levels = new Map(distinct.sort(inOrder).map((value, level) => [value, level]));
  const named = [...levels.values()].filter((level) => level % Math.ceil(levels.size / 16) === 0);
  const axis = {
    min: -0.5,
    max: levels.size - 0.5,
    ticks: named,
    format: (level: number) => String(distinct[level]),
    title: expression,
  };
  return { axis, level: (value) => levels.get(value) ?? 0, end };
}

export function drawLines(
  painter: Painter<Part>,
  size: Size,
  data: Data,
  { axis, level, end }: ReturnType<typeof scaleOf>,
) {
  const { runs, at } = data;
  const { x, y, area } = drawAxes(
    painter,
    frame(size),
    { min: 0, max: end, integer: true, title: data.timeTitle },
    axis,
  );
  const style =
    runs.length > 1
      ? { width: 1.25, opacity: Math.max(0.08, 2 / runs.length) }
      : { width: runs[0]?.values.length > 500 ? 1 : 2 };
  for (const { values, times } of runs) {
    const corner = (value: Value, step: number) =>
      value === values[step - 1] ? "" : `H${x(times[step]).toFixed(1)}V${y(level(value)).toFixed(1)}`;
    if (values.length > 0)
      painter.path(`M${x(times[0])} ${y(level(values[0]))}${values.map(corner).join("")}H${x(times.at(-1) ?? 0)}`, {
        stroke: series(0),
        ...style,
      });
  }
  if (runs.length > 1 && !axis.ticks) {
    painter.line(
      meanOf(runs, end).map(([time, mean]) => ({ x: x(time), y: y(mean) })),
      { stroke: series(4), width: 2.5 },
    );
    painter.text(`mean of ${runs.length} runs`, area.x + 8, area.y + 10, { colour: series(4), bold: true, halo: true });
  }
  if (at === undefined || at >= runs[0].values.length) return;
  const { values, times } = runs[0];
  for (let step = 0; step < values.length; step += Math.ceil(values.length / 400)) {
    const strip = {
      x: x(times[step]) - 3,
      y: area.y,
      width: area.x + area.width - x(times[step]) + 6,
      height: area.height,
    };
    painter.hit(strip, { words: `Step ${step}: ${values[step]}`, has: (_, other) => other === step });
  }
  if (painter.isExport) return;
  painter.path(`M${x(times[at])} ${area.y}v${area.height}`, { stroke: "accent", width: 1.5, dash: [4, 4] });
  painter.circle({ x: x(times[at]), y: y(level(values[at])) }, 5, { fill: "accent", stroke: "paper", width: 2 });
}

/** At evenly spaced times. A run that has ended keeps its last value. */
function meanOf(runs: readonly Series[], end: number): [number, number][] {
  const reached = runs.map(() => 0);
  const points = Math.min(200, Math.max(1, end));
  return Array.from({ length: points + 1 }, (_, point) => {
    const time = (end * point) / points;
    let sum = 0;
    for (const [index, { values, times }] of runs.entries()) {
      while (times[reached[index] + 1] <= time) reached[index]++;
      sum += Number(values[reached[index]] ?? 0);
    }
    return [time, sum / runs.length];
  });
}

const isAtCursor = ({ at, runs }: Data, bin: Bin) => at !== undefined && bin.has(runs[0].values[at], at);
const share = (bin: Bin, { counted }: Data) => `${Math.round((100 * bin.count) / counted.length)}%`;
const told = (bin: Bin, data: Data) => ({
  ...bin,
  words: `${bin.words}: ${formatNumber(bin.count)} of ${formatNumber(data.counted.length)} ${data.unit}`,
});

export function drawHistogram(painter: Painter<Part>, size: Size, data: Data, bins: readonly Bin[]) {
  const named = [...bins.keys()].filter((index) => index % Math.ceil((bins.length * 56) / size.width) === 0);
  const across = {
    min: -0.5,
    max: bins.length - 0.5,
    ticks: named,
    format: (index: number) => bins[index].words,
    title: data.expression,
  };
  const { x, y, area } = drawAxes(painter, frame(size), across, {
    min: 0,
    max: extent(bins.map((bin) => bin.count))[1],
    integer: true,
    title: data.unit,
  });
  const width = Math.min(110, (area.width / bins.length) * 0.82);
  for (const [index, bin] of bins.entries()) {
    const box = { x: x(index) - width / 2, y: y(bin.count), width, height: y(0) - y(bin.count) };
    const isHere = !painter.isExport && isAtCursor(data, bin);
    painter.rect(box, {
      fill: series(0),
      opacity: isHere || data.at === undefined || painter.isExport ? 1 : 0.55,
      radius: 2,
    });
    if (isHere) painter.rect(box, { stroke: "ink", width: 2, radius: 2 });
    if (width > 28 && bin.count > 0)
      painter.text(share(bin, data), x(index), box.y - 9, { size: 11, align: "center", halo: true });
    painter.hit({ ...box, y: area.y, height: area.height }, told(bin, data));
  }
}

export function drawPie(painter: Painter<Part>, size: Size, data: Data, all: readonly Bin[]) {
  const bins = all.filter((bin) => bin.count > 0);
  const legendWidth = Math.min(220, size.width * 0.42);
  const radius = Math.max(20, Math.min(190, (size.width - legendWidth - 56) / 2, size.height / 2 - 40));
  const centre = { x: (size.width - legendWidth - 24) / 2, y: size.height / 2 };
  const at = (turns: number, reach: number) => ({
    x: centre.x + reach * Math.sin(turns * 2 * Math.PI),
    y: centre.y - reach * Math.cos(turns * 2 * Math.PI),
  });
  const [left, top] = [centre.x + radius + 28, centre.y - bins.length * 12 + 24];
  painter.text(`${data.expression}, by ${data.unit}`, left, top - 28, { colour: "muted", maxWidth: legendWidth - 8 });
  let from = 0;
  for (const [index, bin] of bins.entries()) {
    const to = from + bin.count / data.counted.length;
    const isHere = !painter.isExport && isAtCursor(data, bin);
    const reach = radius + (isHere ? 8 : 0);
    const [start, middle, end] = [from, (from + to) / 2, to].map((turns) => at(turns, reach));
    const rim = [middle, end].map(({ x, y }) => `A${reach} ${reach} 0 0 1 ${x} ${y}`).join("");
    const hub = bins.length > 1 ? `M${centre.x} ${centre.y}L` : "M";
    painter.path(`${hub}${start.x} ${start.y}${rim}z`, { fill: series(index), stroke: "paper", width: 2 });
    const label = at((from + to) / 2, radius * 0.66);
    if ((to - from) * radius > 9)
      painter.text(share(bin, data), label.x, label.y, { bold: true, size: 13, colour: "paper", align: "center" });
    const y = top + index * 24;
    painter.rect(boxAround({ x: left + 6, y }, { width: 12, height: 12 }), { fill: series(index), radius: 3 });
    painter.text(`${bin.words} (${share(bin, data)})`, left + 20, y, { bold: isHere, maxWidth: legendWidth - 28 });
    painter.hit(boxAround(label, { width: radius / 2.5, height: radius / 2.5 }), told(bin, data));
    painter.hit({ x: left, y: y - 11, width: legendWidth - 8, height: 22 }, told(bin, data));
    from = to;
  }
}
