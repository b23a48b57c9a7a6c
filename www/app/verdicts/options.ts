// The options of a check: fairness, limits, the search and the store.
import { button, checkbox, numberField, select } from "../../ui/controls";
import { h } from "../../ui/dom";
import type { Options } from "../../views/view";
import type { Frame } from "../context";

const SEARCHES = [
  [undefined, "Automatic"],
  ["bfs", "Breadth-first"],
  ["dfs", "Depth-first"],
  ["best-first", "Best-first"],
  ["weighted-astar", "Weighted A*"],
  ["two-stage", "Two-stage"],
] as const;

const STORES = [
  [undefined, "Exact"],
  ["hash-compaction", "Hash compaction"],
  ["comback", "ComBack"],
  ["sweep-line", "Sweep-line"],
] as const;

export function optionsPanel(frame: Frame, close: () => void) {
  const { options } = frame;
  const language = frame.bench.model?.language;
  const set = (changes: Options) => frame.setOptions(changes);
  const limit = (label: string, key: "maxStates" | "maxSeconds" | "maxMegabytes", placeholder: string, max?: number) =>
    numberField(label, options[key], (value) => set({ [key]: value }), { min: 1, max, placeholder });
  function reset() {
    const keys = Object.keys(frame.options).filter((key) => key !== "fairness" || !frame.isExercise);
    set(Object.fromEntries(keys.map((key) => [key, undefined])));
    close();
  }
  return h(
    "div",
    { class: "stack options" },
    (language === "promela" || options.fairness) &&
      !frame.isExercise &&
      checkbox("Weak fairness", options.fairness === "weak", (isOn) => set({ fairness: isOn ? "weak" : undefined })),
    language === "tasks" &&
      checkbox("Add constraints as needed", options.refine !== false, (isOn) => set({ refine: isOn && undefined })),
    checkbox("Count every state", options.countStates === true, (isOn) => set({ countStates: isOn || undefined })),
    limit("Most states", "maxStates", options.maxMegabytes ? "no limit" : "10000000"),
    limit("Most seconds", "maxSeconds", "15"),
    limit("Most megabytes", "maxMegabytes", "1024", 4096),
    select("Search", SEARCHES, options.search, (search) => set({ search } as Options)),
    select("Store", STORES, options.store, (store) => set({ store })),
    button("Back to the defaults", reset),
  );
}
