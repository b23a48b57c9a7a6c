// What every chart of the run is.
import type { RunNode } from "../trace/tree";

export interface Chart {
  element: HTMLElement;
  /** Its own controls, for the toolbar. */
  controls?: HTMLElement;
  /** Called whenever the run or the cursor may have changed. */
  render(): void;
}

/** Model time in a timed net, and otherwise the number of steps. */
export const timeOf = (node: RunNode) => node.frame.clock?.now ?? node.depth;

export const timeTitle = (path: readonly RunNode[]) => (path[0]?.frame.clock ? "model time" : "steps");
