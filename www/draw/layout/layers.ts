// Layered layout by dagre, which also routes the edges and keeps groups together.
import dagre from "@dagrejs/dagre";
import type { Layout, LayoutTask } from "./task";

export function layOutLayers({ nodes, edges, method }: LayoutTask): Layout {
  const graph = new dagre.graphlib.Graph({
    multigraph: true,
    compound: nodes.some((node) => node.group !== undefined),
  });
  const ranksep = method === "right" || edges.some(({ label }) => label) ? 38 : 26;
  graph.setGraph({ rankdir: method === "right" ? "LR" : "TB", nodesep: 30, edgesep: 16, ranksep });
  // A node stays in the middle of its room, so a loop and its label need their width on both sides.
  const loops = new Map(
    edges
      .filter(({ from, to }) => from === to)
      .map(({ from, label }) => [from, 30 + (method === "down" ? 2 * (label?.width ?? 0) : 0)]),
  );
  for (const [index, { width, height, group }] of nodes.entries()) {
    graph.setNode(`n${index}`, { width: width + (loops.get(index) ?? 0), height });
    if (group === undefined) continue;
    graph.setNode(`g${group}`, {});
    graph.setParent(`n${index}`, `g${group}`);
  }
  for (const [index, { from, to, label }] of edges.entries()) {
    if (from !== to) graph.setEdge(`n${from}`, `n${to}`, { ...label, labelpos: "c" }, `${index}`);
  }
  dagre.layout(graph);
  const routes = edges.map(({ from, to, label }, index) => {
    if (from === to) return undefined;
    const { points, x, y } = graph.edge({ v: `n${from}`, w: `n${to}`, name: `${index}` });
    return { via: points.slice(1, -1), label: label && { x, y } };
  });
  return { centres: nodes.map((_, index) => graph.node(`n${index}`)).map(({ x, y }) => ({ x, y })), routes };
}
