// The experiment of Tan and others, "Heuristic-guided counterexample search in FLAVERS", on tests/subjects.
// Every figure is a ratio to breadth-first search on the same subject, under the constraints that the file has on.
import { readdirSync, readFileSync } from "node:fs";
import { ask } from "../tests/subjects/engine.mjs";

const folder = new URL("../tests/subjects/", import.meta.url);
const MEASURES = { states: "states", milliseconds: "runtime", prefix: "prefix length" };
/** The means that the slides report. */
const PUBLISHED = { "two-stage": { milliseconds: 0.083, prefix: 0.809 }, dfs: { milliseconds: 0.139 } };

export default function ({ figure }) {
  const names = readdirSync(folder).filter((name) => name.endsWith(".tasks"));
  figure("subjects", names.length, "", { atLeast: 20 });
  const races = names.map((name) => {
    const race = ask(readFileSync(new URL(name, folder), "utf8"), { topic: "search", ask: "race", property: 0 });
    if (race.some((entry) => entry.prefix === undefined)) throw new Error(`A search of ${name} found nothing.`);
    figure(`${name}: two-stage`, race.at(-1).states, `of ${race[0].states} states`);
    return race;
  });

  races[0].forEach(({ strategy, weight }, entrant) => {
    for (const [measure, words] of entrant > 0 ? Object.entries(MEASURES) : []) {
      const ratios = races.map((race) => race[entrant][measure] / race[0][measure]);
      const label = `${strategy}${weight ? `, w = ${weight}` : ""}: ${words}`;
      const published = PUBLISHED[strategy]?.[measure];
      const mean = ratios.reduce((sum, ratio) => sum + ratio) / ratios.length;
      const target = strategy === "two-stage" && measure === "states" ? { atMost: 0.15 } : {};
      figure(`${label}, mean${published ? ` (the slides: ${published})` : ""}`, mean, "× bfs", target);
      if (strategy !== "two-stage") continue;
      figure(`${label}, least`, Math.min(...ratios), "× bfs");
      figure(`${label}, greatest`, Math.max(...ratios), "× bfs");
    }
  });
}
