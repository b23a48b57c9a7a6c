// What a store did while one state was expanded, in words.
import type { StoreLookup, StoreWalk } from "#wasm";
import { count } from "../../ui/format";

export type WalkedStore = "sweep-line" | "comback" | "hash-compaction";

export function narrate({ frames }: StoreWalk, at: number, store: WalkedStore): string {
  const { expanded, lookups, line } = frames[at];
  const sentences = lookups.length === 0 ? [`State ${expanded} has no successor.`] : [`State ${expanded} is expanded.`];
  if (!line) return [...sentences, ...lookups.map((lookup) => hashStory(lookup, store))].join("\n");
  const before = frames[at - 1]?.line;
  const forgotten = before?.held.filter((id) => !line.held.includes(id)) ?? [];
  if (forgotten.length > 0) sentences.unshift(`The line moves on, and ${forgotten.join(", ")} can be forgotten.`);
  if (before && line.sweep > before.sweep) sentences.unshift("A regress edge led here, so a further sweep starts.");
  const peak = Math.max(...frames.map((frame) => frame.line?.held.length ?? 0));
  return [...sentences, `${count(line.held.length, "state")} held in full, and never more than ${peak}.`].join(" ");
}

function hashStory({ action, hash, target, rivals, outcome }: StoreLookup, store: WalkedStore): string {
  const lead = `${action || "A successor"} gives hash h${hash}`;
  switch (outcome) {
    case "new":
      return `${lead}, which is new: state ${target}.`;
    case "collision":
      return `${lead}, as ${rivals.join(" and ")} did. Compared in full it differs, so it is state ${target}.`;
    case "lost":
      return `${lead}, so it is taken for state ${target}. It is another state, and is lost.`;
    case "seen":
      return store === "comback" ? `${lead}, and compared in full it is state ${target}.` : `${lead}: state ${target}.`;
  }
}
