// What each store keeps in place of the states, at one moment of its walk.
import type { StoreWalk } from "#wasm";
import { table } from "../../ui/controls";
import type { WalkedStore } from "./narration";

export function tablesOf(walk: StoreWalk, at: number, store: WalkedStore): HTMLElement[] {
  if (store === "sweep-line") {
    const rows = walk.frames
      .slice(0, at + 1)
      .map(({ expanded, lookups, line }) => [
        expanded,
        line?.width ?? 0,
        lookups.map(({ action, target }) => (action ? `(${action}, ${target})` : target)).join(" "),
      ]);
    return [table("Condensed graph, newest first", ["State", "Bits a successor", "Successors"], rows.reverse())];
  }
  const states = walk.states.slice(0, walk.frames[at].found);
  const hashes = [...new Set(states.map((state) => state.hash))].sort((a, b) => a - b);
  const holders = (hash: number) => states.flatMap((state, id) => (state.hash === hash ? [id] : [])).join(", ");
  const byHash = table(
    "Hash table",
    ["Hash", "States"],
    hashes.map((hash) => [`h${hash}`, holders(hash)]),
  );
  const backEdges = states.map(({ parent, action }, id) => [String(id), String(parent ?? "initial"), action]);
  return store === "comback" ? [byHash, table("Back edges", ["State", "From", "By"], backEdges)] : [byHash];
}
