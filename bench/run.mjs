// `npm run bench [-- NAME...]` runs every bench/NAME.mjs, or those named. It takes the build's flags.
// A benchmark's default export is an async function, which is given `{figure, median}`.
import { readdirSync } from "node:fs";
import { cpus, loadavg, totalmem } from "node:os";
import { build, commandLine } from "../tools/build.mjs";
import { inRoot } from "../tools/setup.mjs";
import { builtProfile } from "../tools/wasm.mjs";

const show = (value) =>
  value.toLocaleString("en", Math.abs(value) < 1000 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
let missed = 0;

/** Prints one measurement. Its target, if it has one, is `{atMost}` or `{atLeast}`. */
function figure(name, value, unit = "", { atMost, atLeast } = {}) {
  const met = value <= (atMost ?? Infinity) && value >= (atLeast ?? -Infinity);
  const target =
    atMost !== undefined ? `at most ${show(atMost)}` : atLeast !== undefined && `at least ${show(atLeast)}`;
  if (target && !met) missed += 1;
  const judged = target ? `${met ? "met" : "MISSED"}: ${target}` : "";
  console.log(`  ${name.padEnd(64)} ${show(value).padStart(11)} ${unit.padEnd(10)} ${judged}`.trimEnd());
}

/** The median time of `work` in milliseconds, over this many runs. */
async function median(work, runs = 5) {
  const times = [];
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b)[runs >> 1];
}

const { values, positionals } = commandLine();
const all = readdirSync(inRoot("bench")).flatMap((file) =>
  file === "run.mjs" ? [] : (file.match(/.+(?=\.mjs$)/) ?? []),
);
const unknown = positionals.find((name) => !all.includes(name));
if (unknown) throw new Error(`There is no benchmark ${unknown}. There are: ${all.join(", ")}.`);

await build(values);
const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
console.log(`${cpus()[0]?.model}, ${cpus().length} cores, ${memory}, load ${loadavg()[0].toFixed(1)}`);
console.log(`Node ${process.version}, ${builtProfile()} build`);
for (const name of positionals.length > 0 ? positionals : all) {
  console.log(`\n${name}`);
  await (await import(`./${name}.mjs`)).default({ figure, median });
}
console.log(`\nTargets missed: ${missed}`);
