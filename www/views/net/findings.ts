// What a search of the net's markings found: bounds, dead transitions, or that the net is unbounded.
import type { NetAnalysis, NetPump, NetStructure } from "#wasm";
import { button, note, popover, table } from "../../ui/controls";
import { type Child, h } from "../../ui/dom";
import { count, shorten } from "../../ui/format";
import { boundWords } from "./drawing";

export function findings(net: NetStructure, analysis: NetAnalysis, showPump: (pump: NetPump) => unknown): Child {
  const { complete, markings, deadMarkings, bounds, fires, unbounded } = analysis;
  const rows = net.places.map(({ name }, place) => [name, boundWords(analysis, place)]);
  const details = popover(
    button("Bounds", () => {}, { icon: "table" }),
    () => table("Tokens in each place", ["Place", "Tokens"], rows),
  );
  if (unbounded)
    return note(
      "caveat",
      unbounded.message,
      button("Show the steps", () => showPump(unbounded)),
      details,
    );
  const dead = net.transitions.filter((_, index) => !fires[index]).map(({ name }) => name);
  const most = bounds.reduce((greatest, [, bound]) => Math.max(greatest, bound), 0);
  const sentence = complete
    ? `${count(markings, "marking")}, ${deadMarkings || "none"} dead. At most ${count(most, "token")} in a place. ` +
      (dead.length > 0 ? `Dead: ${shorten(dead.join(", "), 120)}.` : "No dead transitions.")
    : `Not finished after ${count(markings, "marking")}, so the bounds and the dead transitions are not known.`;
  return [h("p", { class: "grow muted" }, sentence), details];
}
