// Holds the reduced and the long searches of Promela against the plain one, which counts states. It prints each
// model on which they differ in a verdict or in the statements that are reached, and exits 1 if there is one.
//
//   node tools/peers/reductions.mjs [--command pkg/index.js] [--from 0] [--count 100] [--states 0] [FILE.pml ...]
//
// With `--states 60000` each model is padded to about that size, and checked as a user would check it.
// `--seconds` ends the run early.
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { checker } from "./ours.mjs";
import { padded } from "./padding.mjs";
import { randomNetwork } from "./random-networks.mjs";
import { randomModel } from "./random-promela.mjs";

const MOST_STATES = 5000;
const { values: flags, positionals: files } = parseArgs({
  allowPositionals: true,
  options: {
    command: { type: "string", default: "pkg/index.js" },
    from: { type: "string", default: "0" },
    count: { type: "string", default: "100" },
    seconds: { type: "string", default: "Infinity" },
    states: { type: "string", default: "0" },
  },
});
const check = await checker(flags.command);
const size = Number(flags.states);
const faultOf = (report) => report.diagnostics.find(({ severity }) => severity === "error");
const places = (report) => report.unreached.map(({ line, column }) => `${line}:${column}`).join(" ");
const tally = { agree: 0, differ: 0, "are faulty or too large": 0, "reduced searches": 0, "compiled searches": 0 };

/** The report of the plain search, if that gets to the end. */
async function reference(source, request) {
  const report = await check(source, { ...request, countStates: true, compile: false });
  return report.complete && !faultOf(report) ? report : undefined;
}

/** What differs, or nothing if there is no reference. */
async function differences(source, seed) {
  const found = [];
  for (const fairness of [{}, { fairness: "weak" }]) {
    const plain = await reference(source, { ...fairness, maxStates: files.length ? 1e6 : 4 * size || MOST_STATES });
    if (!plain) return undefined;
    const heedsFairness = ({ kind }) => !["assert", "deadlock", "exclusive"].includes(kind);
    const wanted = plain.properties.filter((property) => !fairness.fairness || heedsFairness(property));
    // A property that is checked alone allows the most reduction.
    const choices = [{}, ...wanted.map(({ name, kind }) => ({ properties: [name ?? kind] }))];
    for (const [at, choice] of choices.entries()) {
      const compile = (seed + at) % 2 === 0;
      const method = size ? { seed, ...(compile ? {} : { compile }) } : { reduce: true, compile };
      const request = { ...fairness, ...choice, ...method };
      const report = await check(source, request);
      const note = (what) => found.push(`${JSON.stringify(request)}: ${what}`);
      tally["reduced searches"] += Number(report.reduced);
      tally["compiled searches"] += Number(report.compiledStates > 0);
      if (faultOf(report)) note(faultOf(report).message);
      for (const { kind, text, verdict } of report.properties) {
        const right = plain.properties.find((other) => other.kind === kind && other.text === text).verdict;
        if (verdict !== right) note(`${kind} ${text}: ${verdict}, not ${right}`);
      }
      if (report.complete && places(report) !== places(plain))
        note(`unreached are ${places(report)}, not ${places(plain)}`);
    }
    if (!plain.properties.some(heedsFairness)) break;
  }
  return found;
}

async function generated(seed) {
  const source = seed % 4 ? randomNetwork(seed) : randomModel(seed);
  if (!size) return source;
  const small = await reference(source, { maxStates: size / 2 });
  return small && padded(source, size / small.states, seed);
}

const seeds = Array.from({ length: Number(flags.count) }, (_, at) => Number(flags.from) + at);
for (const name of files.length ? files : seeds) {
  const source = files.length ? readFileSync(name, "utf8") : await generated(name);
  const found = source && (await differences(source, files.length ? 0 : name));
  tally[!found ? "are faulty or too large" : found.length ? "differ" : "agree"] += 1;
  if (found?.length) console.log(`== ${name}: ${found.join("\n   ")}\n${files.length ? "" : source}`);
  if (performance.now() > flags.seconds * 1000) {
    console.log(`Time is up after ${name}.`);
    break;
  }
}
console.log(
  Object.entries(tally)
    .map(([outcome, count]) => `${count} ${outcome}`)
    .join(", "),
);
process.exit(tally.differ > 0 ? 1 : 0);
