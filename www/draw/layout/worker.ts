// The layout worker's entry: chooses a method that will finish soon.
import { layOutLayers } from "./layers";
import { spread, spreadGroups } from "./spread";
import type { Layout, LayoutTask } from "./task";

/** dagre takes seconds beyond this many nodes and edges together. */
const MOST_LAYERED = 420;

function layOut(task: LayoutTask): Layout {
  const { nodes, edges, method } = task;
  if (nodes.some((node) => node.pinned)) return { centres: spread(task) };
  if (method !== "spread" && nodes.length + edges.length <= MOST_LAYERED) {
    try {
      return layOutLayers(task);
    } catch {
      // dagre gives up on some graphs with parallel edges, which the other method can draw.
    }
  }
  return { centres: spreadGroups(task) };
}

self.onmessage = (event: MessageEvent<LayoutTask>) => self.postMessage(layOut(event.data));
