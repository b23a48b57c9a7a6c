// The race as a table of bars. Each bar is a ratio to breadth-first search, whose place is ticked.
import type { RaceEntryView } from "#wasm";
import { h } from "../../ui/dom";
import { formatNumber } from "../../ui/format";

const NAMES = {
  bfs: "Breadth-first",
  dfs: "Depth-first",
  "best-first": "Best-first",
  "weighted-astar": "A*",
  "two-stage": "Two-stage",
};
const MEASURES = [
  ["states", "States visited", ""],
  ["milliseconds", "Time", " ms"],
  ["prefix", "Prefix length", ""],
] as const;
/** A bar for a greater ratio is cut off. */
const LONGEST = 2;

export const nameOf = ({ strategy, weight }: RaceEntryView) => NAMES[strategy] + (weight ? `, w = ${weight}` : "");

const short = (value: number) =>
  value < 10 ? String(Number(value.toPrecision(value < 0.01 ? 1 : 2))) : formatNumber(Math.round(value));

export function results(entries: readonly RaceEntryView[], selected: number, onSelect: (index: number) => void) {
  const [base] = entries;
  function cell(entry: RaceEntryView, [measure, , unit]: (typeof MEASURES)[number]) {
    const [value, whole] = [entry[measure], base[measure]];
    if (value === undefined) return h("td", { class: "muted" }, entry.stopped ? "not finished" : "none");
    const amount = h("span", { class: "race-amount muted" }, `${entry.stopped ? "> " : ""}${short(value)}${unit}`);
    if (whole === undefined || base.stopped || entry.stopped) return h("td", {}, amount);
    const ratio = value === whole ? 1 : value / whole;
    const scale = Math.min(LONGEST, Math.max(...entries.map((other) => (other[measure] ?? 0) / whole || 1)));
    const style = `--share:${Math.min(1, ratio / scale)};--tick:${1 / scale}`;
    const bar = h("span", { class: `race-bar ${ratio > scale ? "cut" : ""}`, style });
    return h("td", {}, h("div", { class: "race-cell" }, bar, h("b", {}, `${short(ratio)}×`), amount));
  }
  const rows = entries.map((entry, index) =>
    h(
      "tr",
      { class: index === selected && "selected", onclick: () => onSelect(index) },
      h("th", { scope: "row" }, h("button", { type: "button", "aria-pressed": index === selected }, nameOf(entry))),
      MEASURES.map((measure) => cell(entry, measure)),
    ),
  );
  const head = ["Strategy", ...MEASURES.map(([, words]) => words)].map((words) => h("th", { scope: "col" }, words));
  const attributes = { class: "race", "aria-label": "Each strategy as a ratio to breadth-first search" };
  return h("table", attributes, h("thead", {}, h("tr", {}, head)), h("tbody", {}, rows));
}
