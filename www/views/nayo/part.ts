// What the parts of the NAYO view share.
import type { NayoCensus, NayoSize, NayoStart, NayoTable } from "#wasm";
import { type Child, h } from "../../ui/dom";
import { count, formatNumber } from "../../ui/format";

export interface Settings {
  start: NayoStart;
  seed: number;
}

/** One model's machines. Their exhaustive search is run once, when first wanted. */
export interface Study {
  table: NayoTable;
  census(): Promise<NayoCensus | undefined>;
}

export interface Part<Subject = Study> {
  element: HTMLElement;
  show(subject: Subject, settings: Settings): unknown;
  /** Stops its jobs and timers. */
  hide?(): void;
}

function composite(table: NayoTable, census: NayoCensus | undefined): Child {
  const power = table.mostStatesLog10;
  const most =
    power < 6
      ? formatNumber(Math.round(10 ** power))
      : [`${(10 ** (power % 1)).toFixed(1)} × 10`, h("sup", {}, Math.floor(power))];
  const reachable = census && `${census.complete ? "" : "over "}${formatNumber(census.states)} reachable of `;
  return [reachable ?? "at most ", most];
}

/** The size of the graph beside that of the composed state space. */
export function sizes(graph: NayoSize, table: NayoTable, census: NayoCensus | undefined) {
  const parts = [
    count(graph.orNodes, "OR-node"),
    count(graph.andNodes, "AND-node"),
    count(graph.yesEdges, "YES-edge"),
    count(graph.noEdges, "NO-edge"),
  ];
  const entry = (name: string, value: Child) => h("div", {}, h("dt", {}, name), h("dd", {}, value));
  return h(
    "dl",
    { class: "nayo-sizes" },
    entry("NAYO graph", parts.join(" · ")),
    entry("Composed states", composite(table, census)),
  );
}

const MOST_CHIPS = 60;

export function chips(names: readonly string[]) {
  const rest = names.length - MOST_CHIPS;
  const shown = names.slice(0, MOST_CHIPS).map((name) => h("li", {}, h("code", {}, name)));
  return h(
    "ul",
    { class: "nayo-chips" },
    shown,
    rest > 0 && h("li", { class: "muted" }, `and ${formatNumber(rest)} more`),
  );
}
