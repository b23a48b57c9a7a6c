// The frame of a plot: round ticks, grid lines and titles, and the scales that place data in it.
import { nice, ticks } from "d3-array";
import type { Box } from "./geometry";
import { measure, type Painter } from "./painter";

export interface Axis {
  min: number;
  max: number;
  title?: string;
  /** Ticks only at whole numbers. */
  integer?: boolean;
  /** Powers of ten. `min` must be above zero. */
  log?: boolean;
  /** Keeps `min` and `max` as they are, where they would be rounded outwards. */
  exact?: boolean;
  /** Ticks to use in place of round numbers, such as the indices of named categories. */
  ticks?: readonly number[];
  format?(value: number): string;
}

export interface Plot {
  /** The area inside the axes. */
  area: Box;
  x(value: number): number;
  y(value: number): number;
}

const compact = (value: number) =>
  value.toLocaleString("en", {
    notation: Math.abs(value) >= 10_000 ? "compact" : "standard",
    maximumSignificantDigits: 6,
  });

/** The ticks of an axis, and how far along it a value lies, from 0 to 1. */
function graduate(axis: Axis, wanted: number) {
  const warp = axis.log ? Math.log10 : Number;
  let [low, high] = [warp(axis.min), warp(axis.max)];
  if (!(high > low)) high = low + 1;
  if (axis.log && !axis.exact) [low, high] = [Math.floor(low), Math.ceil(high)];
  else if (!axis.exact && !axis.ticks) [low, high] = nice(low, high, wanted);
  const round = ticks(low, high, wanted).filter((tick) => !(axis.integer || axis.log) || Number.isInteger(tick));
  const values = axis.ticks ?? round.map((tick) => (axis.log ? 10 ** tick : tick));
  const marks = values.map((value) => ({ value, words: (axis.format ?? compact)(value) }));
  return { marks, share: (value: number) => (warp(value) - low) / (high - low) };
}

/** Draws both axes so that they and their labels fill `box`. */
export function drawAxes(painter: Painter<unknown>, box: Box, xAxis: Axis, yAxis: Axis): Plot {
  const small = { size: 11, colour: "muted" };
  const across = graduate(xAxis, Math.max(2, Math.floor(box.width / 100)));
  const up = graduate(yAxis, Math.max(2, Math.floor(box.height / 64)));
  const labelWidth = Math.min(box.width / 3, Math.max(8, ...up.marks.map(({ words }) => measure(words, small))));
  const left = labelWidth + (yAxis.title ? 40 : 20);
  const bottom = xAxis.title ? 46 : 28;
  const area = { x: box.x + left, y: box.y + 14, width: box.width - left - 22, height: box.height - bottom - 14 };
  const base = area.y + area.height;
  const x = (value: number) => area.x + across.share(value) * area.width;
  const y = (value: number) => base - up.share(value) * area.height;

  for (const { value, words } of up.marks) {
    const level = Math.round(y(value)) + 0.5;
    painter.path(`M${area.x} ${level}h${area.width}`, { stroke: "line" });
    painter.text(words, area.x - 8, level, { ...small, align: "right", maxWidth: labelWidth + 1 });
  }
  painter.path(`M${area.x} ${Math.round(base) + 0.5}h${area.width}`, { stroke: "edge" });
  const maxWidth = area.width / Math.max(1, across.marks.length) - 2;
  for (const { value, words } of across.marks) {
    painter.path(`M${Math.round(x(value)) + 0.5} ${base + 1}v4`, { stroke: "edge" });
    painter.text(words, x(value), base + 15, { ...small, align: "center", maxWidth });
  }
  const title = { colour: "muted", align: "center" } as const;
  if (xAxis.title) painter.text(xAxis.title, area.x + area.width / 2, base + 34, { ...title, maxWidth: area.width });
  if (yAxis.title)
    painter.text(yAxis.title, box.x + 18, area.y + area.height / 2, { ...title, rotate: -90, maxWidth: box.height });
  return { area, x, y };
}
