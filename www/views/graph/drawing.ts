// Turns states and steps into nodes and edges, with a run lit up and a subformula's states coloured.
import type { EvidenceView, GraphState, StateGraph, StateView } from "#wasm";
import type { Graph, GraphEdge, GraphNode } from "../../draw/graph";
import { h } from "../../ui/dom";
import { shorten } from "../../ui/format";
import { stateLines, stepWords, valuesTable } from "../../ui/state";
import { TRUTH_WORDS, type Truth } from "./truth";

export interface Lighting {
  evidence?: EvidenceView;
  tone: "fails" | "holds" | "caveat";
  truth?: Truth;
  cursor?: string;
}

const TRUTH_BADGES = { true: "✓", false: undefined, some: "some", unknown: "?" };
const MOST_LINES = 4;
/** With no more variables than this, even those that never change are shown. */
const FEW_VARIABLES = 3;
/** With more edges than this, only those of the run keep their labels. */
const MOST_LABELS = 24;

export class StateDrawing {
  /** Keys change with the text, so nodes are known by name or values, which outlast most edits. */
  readonly ids: string[] = [];
  /** The variables that differ among these states. */
  readonly varying: string[];
  /** Whether there are too many variables to show, so that a state shows those that changed on the way in. */
  readonly showsChanges: boolean;
  private readonly lines: string[][];

  constructor(
    readonly graph: StateGraph,
    chosen?: readonly string[],
  ) {
    const { states, edges } = graph;
    const copies = new Map<string, number>();
    for (const { name, values } of states) {
      const id = name ?? JSON.stringify(Object.values(values));
      copies.set(id, (copies.get(id) ?? 0) + 1);
      this.ids.push(`${id} ${copies.get(id)}`);
    }
    const all = [...new Set(states.flatMap((state) => Object.keys(state.values)))];
    const isNamed = states[0]?.name !== undefined;
    this.varying = all.filter(
      (name) => isNamed || states.some((state) => state.values[name] !== states[0].values[name]),
    );
    const shown = chosen ?? (states.length > 1 && all.length > FEW_VARIABLES ? this.varying : all);
    const width = isNamed ? 16 : 22;
    const full = states.map((state) => stateLines(state, [...shown], { lines: chosen ? 12 : MOST_LINES + 1, width }));
    this.showsChanges = !chosen && !isNamed && full.some((lines) => lines.length > MOST_LINES);
    const parents = new Map(
      edges
        .filter(({ from, to }) => from < to)
        .reverse()
        .map(({ from, to }) => [to, states[from]]),
    );
    this.lines = this.showsChanges ? states.map((state, at) => changes(state, parents.get(at), shown)) : full;
  }

  stateOf(node: GraphNode): GraphState {
    return this.graph.states[this.ids.indexOf(node.id)];
  }

  idOf(key: string): string | undefined {
    return this.ids[this.graph.states.findIndex((state) => state.key === key)];
  }

  lit(lighting: Lighting): Graph {
    return { nodes: this.nodes(lighting), edges: this.edges(lighting) };
  }

  private nodes({ evidence, tone, truth, cursor }: Lighting): GraphNode[] {
    const places = new Map(evidence?.states.map(({ key, node }) => [key, node + evidence.omitted] as const).reverse());
    return this.graph.states.map((state, at) => {
      const [place, value] = [places.get(state.key), truth?.get(state.key)];
      const [onRun, isTrue] = [place !== undefined, value === "true"];
      const facts = [
        onRun && `state ${place} of the run`,
        value && `the subformula is ${TRUTH_WORDS[value]}`,
        state.dead && "no step leaves it",
        state.open && "click to see more of its successors",
      ].filter(Boolean);
      const sentence = facts.join("; ").replace(/^./, (first) => first.toUpperCase());
      return {
        id: this.ids[at],
        label: state.name,
        lines: this.lines[at],
        initial: state.initial,
        selected: state.key === cursor,
        shape: state.dead ? "box" : "round",
        dash: state.open ? [4, 4] : undefined,
        caption: state.dead ? "no successor" : undefined,
        fill: truth ? (isTrue ? "markSoft" : "paper") : onRun ? `${tone}Soft` : "panel",
        stroke: truth ? (isTrue || value === "some" ? "mark" : "edge") : onRun ? tone : "edge",
        width: (truth ? isTrue : onRun) ? 2 : 1.25,
        badge: value ? TRUTH_BADGES[value] : onRun ? String(place) : undefined,
        tooltip: () => [
          state.name && h("strong", {}, state.name),
          valuesTable(state),
          sentence && h("p", {}, `${sentence}.`),
        ],
      };
    });
  }

  private edges({ evidence, tone, truth }: Lighting): GraphEdge[] {
    const { states, edges } = this.graph;
    const taken = new Map(
      evidence?.edges.map((edge) => [`${evidence.states[edge.from].key} ${evidence.states[edge.to].key}`, edge]),
    );
    // Steps between the same two states share one arrow.
    const bundles = new Map<string, StateGraph["edges"]>();
    for (const edge of edges) {
      const pair = `${states[edge.from].key} ${states[edge.to].key}`;
      bundles.set(pair, [...(bundles.get(pair) ?? []), edge]);
    }
    return [...bundles].map(([pair, steps]) => {
      const step = truth ? undefined : taken.get(pair);
      const brief = (step?.step ? [step.step] : steps).map(({ process, action }) => process ?? action);
      const label =
        step || bundles.size <= MOST_LABELS ? shorten([...new Set(brief)].filter(Boolean).join(", "), 22) : "";
      return {
        from: this.ids[steps[0].from],
        to: this.ids[steps[0].to],
        label,
        tooltip: [...new Set(steps.map(stepWords))].filter(Boolean).slice(0, 8).join("\n"),
        ...(step && { stroke: tone, width: 2.5, dash: step.closesLoop ? [6, 5] : undefined }),
      };
    });
  }
}

function changes(state: StateView, before: StateView | undefined, variables: readonly string[]): string[] {
  if (!before) return stateLines(state, [...variables], { lines: 3 });
  const changed = variables.filter((name) => name in state.values && state.values[name] !== before.values[name]);
  const values = Object.fromEntries(changed.map((name) => [name, String(state.values[name])]));
  return stateLines({ ...state, values }, changed, { lines: 3 });
}
