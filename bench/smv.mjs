// SMV: the median small model, the sliding window against NuSMV, and how CTL with fairness grows.
// The course files are used if ../shared has them, and NuSMV if it is on PATH.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { check } from "../pkg/index.js";
import { inRoot } from "../tools/setup.mjs";

const CORPUS = inRoot("../shared/corpus/smv");

/** The example's protocol with a window of this size. */
function slidingWindow(size) {
  const arrives = (id) => `(s.sentId = ${id} -> AF r.receivedId = ${id})`;
  return readFileSync(inRoot("www/examples/sliding-window.smv"), "utf8")
    .replace(/AG \(\(.*?\)\)/s, `AG (${Array.from({ length: size }, (_, id) => arrives(id)).join(" & ")})`)
    .replaceAll("mod 5", `mod ${size}`)
    .replaceAll("0..4", `0..${size - 1}`);
}

/** Two fair processes, with `10 * size` states. Every property holds, so each needs the whole graph. */
const rings = (size) => `MODULE main
VAR a : process ring(${size}); b : process ring(10);
SPEC AG (a.at = 1 -> AF b.at = 0)
SPEC AG EF (a.at = 0 & b.at = 0)
SPEC !EF EG a.at != 0
MODULE ring(size)
VAR at : 0..size - 1;
ASSIGN init(at) := 0; next(at) := (at + 1) mod size;
FAIRNESS running`;

async function decide(source, verdict) {
  const report = await check({ name: "m.smv", source, countStates: true, maxSeconds: 100 });
  const isRight = report.properties.every((property) => !verdict || property.verdict === verdict);
  if (!report.complete || !isRight) throw new Error(`Not finished, or a wrong verdict:\n${source.slice(0, 200)}`);
  return report;
}

function smallModels() {
  if (!existsSync(CORPUS)) {
    const names = readdirSync(inRoot("www/examples")).filter((name) => name.endsWith(".smv"));
    return ["example", names.map((name) => inRoot("www/examples", name))];
  }
  const files = JSON.parse(readFileSync(`${CORPUS}/expected.json`, "utf8"));
  const courses = files.filter(({ file, states }) => states <= 1e6 && !file.startsWith("nusmv-examples/"));
  return ["course file", courses.map(({ file }) => `${CORPUS}/${file}`)];
}

export default async ({ figure, median }) => {
  const hasPeer = !spawnSync("NuSMV", ["-h"]).error;
  function peer(source) {
    const file = inRoot("build/peer.smv");
    writeFileSync(file, source);
    // A run that stops early would be timed as a quick one.
    return median(
      () => assert.match(execFileSync("NuSMV", [file], { encoding: "utf8", stdio: "pipe" }), /is false/),
      3,
    );
  }
  const middle = (list) => list.sort((a, b) => a - b)[list.length >> 1];

  const [kind, paths] = smallModels();
  const sources = paths.map((path) => readFileSync(path, "utf8"));
  const times = [];
  for (const source of sources) times.push(await median(() => decide(source), 3));
  figure(`The median ${kind}, of ${sources.length}`, middle(times), "ms", { atMost: 3 });
  figure("The slowest", Math.max(...times), "ms");

  const window = slidingWindow(32);
  figure("Sliding window 32", (await decide(window, "fails")).states, "states");
  const time = await median(() => decide(window, "fails"));
  figure("Sliding window 32, every state and both counterexamples", time, "ms", { atMost: 300 });
  if (hasPeer) {
    const theirs = await peer(window);
    figure("Sliding window 32, in NuSMV", theirs, "ms");
    figure("Sliding window 32, against NuSMV", theirs / time, "times", { atLeast: 10 });
  }

  const small = await median(() => decide(rings(20_000), "holds"), 3);
  const large = await median(() => decide(rings(200_000), "holds"), 3);
  figure("Fair CTL on 2,000,000 states", large, "ms");
  figure("Fair CTL, time for ten times the states", large / small, "times", { atMost: 13 });
};
