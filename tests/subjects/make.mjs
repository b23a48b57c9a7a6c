// Writes the subjects as Tan and others made theirs: find a minimal set of constraints that proves a property,
// then switch each of them off in turn. After `npm run build`, run `node tests/subjects/make.mjs`.
import { writeFileSync } from "node:fs";
import { ask } from "./engine.mjs";
import { systems } from "./systems.mjs";

for (const [system, source] of Object.entries(systems)) {
  const names = ask(source, { topic: "tasks", ask: "diagram" }).constraints.map(({ automaton }) => automaton.name);
  function lastRound(on, refine) {
    const off = names.filter((name) => !on.includes(name));
    const switched = off.length > 0 ? `${source}\nwithout ${off.join(", ")}` : source;
    return ask(switched, { topic: "tasks", ask: "rounds", property: 0 }, { refine }).at(-1);
  }

  const proof = lastRound([], true);
  if (proof.result !== "conclusive") throw new Error(`${system} is not proved: ${proof.why}`);
  let needed = names.filter((_, index) => proof.on[index]);
  for (const name of needed) {
    const rest = needed.filter((other) => other !== name);
    if (lastRound(rest, false).result === "conclusive") needed = rest;
  }

  for (const name of needed) {
    const head = `-- Written by make.mjs: ${system}, without one of the constraints that its proof needs.`;
    const subject = `${head}\n\n${source}\n\nusing ${needed.join(", ")}\nwithout ${name}\n`;
    writeFileSync(new URL(`${system}-without-${name.toLowerCase()}.tasks`, import.meta.url), subject);
  }
  console.log(`${system}: ${needed.join(", ")}`);
}
