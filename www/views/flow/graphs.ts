// The flow graph and the automata as graphs to draw, with a round's counterexample on them.
import type { FlowAutomatonView, FlowRoundView, TraceFlowView } from "#wasm";
import type { Graph, GraphEdge, GraphNode } from "../../draw/graph";
import { count, shorten } from "../../ui/format";
import { series } from "../../ui/theme";

/** A real counterexample is drawn as a failure, and an infeasible one as a caveat. */
export const toneOf = (round?: FlowRoundView) => (round?.result === "infeasible" ? "caveat" : "fails");

const pairsOf = (walk: readonly number[]) => new Set(walk.slice(1).map((to, at) => `${walk[at]} ${to}`));

/** `step` is the index in the round's path that is selected. */
export function flowGraph(flow: TraceFlowView, round: FlowRoundView | undefined, step: number): Graph {
  const tone = toneOf(round);
  const walk = round?.path.map(({ node }) => node) ?? [];
  const nodes = flow.nodes.map(({ kind, label, tasks, spans }, index): GraphNode => {
    const steps = walk.flatMap((node, at) => (node === index && at > 0 ? at : []));
    const owners = spans.length > 0 ? tasks.map((task) => flow.constraints[task].automaton.name) : [];
    const reaching = round?.reaching[index];
    const isEvent = kind === "event" || kind === "rendezvous";
    const about = [label, owners.join(" with "), reaching !== undefined && `reached by ${count(reaching, "tuple")}`];
    return {
      id: String(index),
      label: shorten(label, 24),
      shape: isEvent ? "box" : "round",
      double: kind === "final",
      initial: kind === "initial",
      stroke: owners.length === 1 ? series(tasks[0]) : "ink",
      width: isEvent ? 2 : 1.25,
      fill: walk.includes(index) ? `${tone}Soft` : "paper",
      opacity: reaching === 0 ? 0.4 : 1,
      selected: walk[step] === index,
      badge: steps.length > 2 ? `${steps[0]}, ${steps[1]}…` : steps.join(", ") || undefined,
      badgeColour: tone,
      tooltip: about.filter(Boolean).join(" · "),
    };
  });

  const taken = pairsOf(walk);
  const edges = flow.edges.map(([from, to]): GraphEdge => {
    const style = taken.delete(`${from} ${to}`) ? { stroke: tone, width: 2.5 } : { opacity: 0.7 };
    return { from: String(from), to: String(to), ...style };
  });
  // Of the many edges from one task to another, only those that the counterexample takes are drawn.
  for (const pair of taken) {
    const [from, to] = pair.split(" ");
    edges.push({ from, to, loose: true, stroke: tone, width: 2, dash: [5, 4], tooltip: "Another task takes a turn" });
  }
  return { nodes, edges };
}

/** `walk` is its state after each step, or -1 where that is not known. */
export function automatonGraph(
  { name, states, edges }: FlowAutomatonView,
  walk: readonly number[],
  step: number,
  tone: string,
): Graph {
  const taken = pairsOf(walk);
  const id = (state: number) => `${name} ${state}`;
  return {
    nodes: states.map((state, index) => ({
      id: id(index),
      label: shorten(state.name, 20),
      initial: state.initial,
      double: state.accepting,
      dash: state.trap ? [4, 3] : undefined,
      ...(walk.includes(index) && { fill: `${tone}Soft`, stroke: tone }),
      selected: walk[step] === index,
      tooltip: state.name + (state.trap ? ": it can never accept" : state.accepting ? ": accepting" : ""),
    })),
    edges: edges.map(([from, to, labels]) => ({
      from: id(from),
      to: id(to),
      label: shorten(labels.join(", "), 22),
      tooltip: labels.join(", "),
      // Steps that the automaton does not watch would light up every loop.
      ...(from !== to && taken.has(`${from} ${to}`) && { stroke: tone, width: 2.5 }),
    })),
  };
}
