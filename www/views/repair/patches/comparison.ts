// Two texts' state graphs laid over each other. States are matched by their variables' values, since a patch may
// renumber everything else.
import type { StateGraph, StateView } from "#wasm";
import type { Graph, GraphEdge, GraphNode } from "../../../draw/graph";
import { count } from "../../../ui/format";
import { stateLines, stepWords, valuesTable } from "../../../ui/state";

const MOST_NODES = 24;

interface Part {
  before: boolean;
  after: boolean;
}
type Node = Part & { state: StateView; initial: boolean };
type Edge = Part & { from: string; to: string; words: string };

const isChanged = ({ before, after }: Part) => before !== after;

function styleOf({ before, after }: Part) {
  if (before === after) return {};
  return after ? ({ stroke: "holds", width: 2 } as const) : ({ stroke: "fails", width: 2, dash: [5, 4] } as const);
}

export function compare(before: StateGraph, after: StateGraph, variables: readonly string[]) {
  const [nodes, edges] = [new Map<string, Node>(), new Map<string, Edge>()];
  const unseen = { before: false, after: false };
  for (const [side, graph] of [["before", before] as const, ["after", after] as const]) {
    const ids = graph.states.map((full) => {
      const state = { ...full, values: Object.fromEntries(variables.map((name) => [name, full.values[name]])) };
      const id = JSON.stringify(Object.values(state.values));
      const known = nodes.get(id) ?? { ...unseen, state, initial: false };
      nodes.set(id, { ...known, initial: known.initial || full.initial, [side]: true });
      return id;
    });
    for (const edge of graph.edges) {
      const [from, to] = [ids[edge.from], ids[edge.to]];
      // A step that changes no variable only moves a process on.
      if (from === to && edge.from !== edge.to) continue;
      edges.set(from + to, {
        ...(edges.get(from + to) ?? { ...unseen, from, to, words: stepWords(edge) }),
        [side]: true,
      });
    }
  }
  const shown = aroundChanges(nodes, [...edges.values()]);
  const varying = variables.filter((name) => new Set(shown.map((id) => nodes.get(id)?.state.values[name])).size > 1);
  function node(id: string): GraphNode {
    const part = nodes.get(id) as Node;
    const fill = isChanged(part) ? (part.after ? "holdsSoft" : "failsSoft") : undefined;
    const lines = stateLines(part.state, varying.length > 0 ? varying : [...variables]);
    return { id, lines, initial: part.initial, fill, ...styleOf(part), tooltip: () => valuesTable(part.state) };
  }
  const edge = (part: Edge): GraphEdge => ({ from: part.from, to: part.to, tooltip: part.words, ...styleOf(part) });
  const graph: Graph = { nodes: shown.map(node), edges: [...edges.values()].map(edge) };
  const extent = shown.length < nodes.size ? `${shown.length} of ` : "";
  const sentence = [...edges.values(), ...nodes.values()].some(isChanged)
    ? `${extent}${count(nodes.size, "combination")} of values, and the steps between them`
    : "The variables change in the same ways as before. Only the order of steps differs.";
  return { graph, sentence };
}

/** All of a small graph. Of a large one, where the two first part, and what lies next to that. */
function aroundChanges(nodes: Map<string, Node>, edges: Edge[]): string[] {
  if (nodes.size <= MOST_NODES) return [...nodes.keys()];
  const forks = edges.filter((edge) => isChanged(edge) && !isChanged(nodes.get(edge.from) as Node));
  const first = [false, true].flatMap((after) => forks.filter((edge) => edge.after === after).slice(0, 3));
  const shown = new Set(first.length > 0 ? first.flatMap(({ from, to }) => [from, to]) : [...nodes.keys()].slice(0, 1));
  for (const id of shown)
    for (const { from, to } of edges)
      if (shown.size < MOST_NODES * 0.6 && (from === id || to === id)) shown.add(from).add(to);
  return [...shown];
}
