// Seeds single faults, double faults and missing lines into the correct models of tests/patches, and repairs them.
// `restored` means that one of the first three patches has the state count of the model before the fault.
import { readdirSync, readFileSync } from "node:fs";
import { check, repair } from "../pkg/index.js";

const FOLDER = new URL("../tests/patches/", import.meta.url);
const A_MODEL = 4;
const FIXED = /SPEC|assert|ltl|#define|MODULE|proctype|^\s*(VAR|bool|byte|chan|mtype)|^\s*\w+ : /;
const SLIPS = [
  [/&&/g, "||"],
  [/\|\|/g, "&&"],
  [/ & /g, " | "],
  [/==/g, "!="],
  [/ = (?=\w+ [&:])/g, " != "],
  [/ < /g, " <= "],
  [/ > /g, " >= "],
  [/ \+ /g, " - "],
  [/\+\+/g, "--"],
  [/(?<!\w)!(?=\w)/g, ""],
  [/true/g, "false"],
  [/false/g, "true"],
  [/FALSE/g, "TRUE"],
  [/\b[01]\b/g, (digit) => 1 - digit],
  [/ & [\w.]+( = \w+)?/g, ""],
];

function slips(source) {
  const lines = source.split("\n");
  const inLine = (line, at) =>
    SLIPS.flatMap(([pattern, to]) =>
      [...line.matchAll(pattern)].map(({ 0: old, index }) => {
        const changed = line.slice(0, index) + (typeof to === "string" ? to : to(old)) + line.slice(index + old.length);
        return lines.with(at, changed).join("\n");
      }),
    );
  return lines.flatMap((line, at) => (FIXED.test(line) ? [] : inLine(line, at)));
}

function lostLines(source) {
  const lines = source.split("\n");
  const isWhole = (line) => /^\s+[^:\s].*;$/.test(line) && !FIXED.test(line) && !/esac|init\(|next\(|TRUE :/.test(line);
  return lines.flatMap((line, at) => (isWhole(line) ? [lines.toSpliced(at, 1).join("\n")] : []));
}

/** Some of the texts that load and fail, spread evenly over the list. */
async function failing(name, texts, most) {
  const found = [];
  for (const source of new Set(texts)) {
    const report = await check({ name, source, maxStates: 100_000 });
    if (report.diagnostics.length === 0 && report.properties.some(({ verdict }) => verdict === "fails"))
      found.push(source);
  }
  const count = Math.min(most, found.length);
  return Array.from({ length: count }, (_, index) => found[Math.floor((index * found.length) / count)]);
}

/** Pairs of faults on different lines, each of which fails alone. */
async function doubles(name, source) {
  const [lines, singles] = [source.split("\n"), await failing(name, slips(source), 2 * A_MODEL)];
  const both = (a, b) => a.split("\n").map((line, at) => (line === lines[at] ? b.split("\n")[at] : line));
  const pairs = singles.slice(0, A_MODEL).map((first, at) => both(first, singles.at(-1 - at)));
  return pairs
    .filter((pair) => pair.filter((line, at) => line !== lines[at]).length === 2)
    .map((pair) => pair.join("\n"));
}

export default async ({ figure }) => {
  const kinds = {
    "single faults": (_, text) => slips(text),
    "missing lines": (_, text) => lostLines(text),
    "double faults": doubles,
  };
  for (const [kind, seed] of Object.entries(kinds)) {
    const runs = [];
    for (const name of readdirSync(FOLDER).filter((file) => !file.endsWith(".md"))) {
      const correct = readFileSync(new URL(name, FOLDER), "utf8");
      const { states } = await check({ name, source: correct, countStates: true });
      for (const source of await failing(name, await seed(name, correct), A_MODEL)) {
        const start = performance.now();
        const { patches } = await repair({ name, source, scope: "source", maxSeconds: 10 });
        const milliseconds = performance.now() - start;
        const sizes = await Promise.all(
          patches.slice(0, 3).map((patch) => check({ name, source: patch.source, countStates: true })),
        );
        runs.push({
          milliseconds,
          mended: patches.length > 0,
          restored: sizes.some((report) => report.states === states),
        });
      }
    }
    const share = (field) => (100 * runs.filter((run) => run[field]).length) / runs.length;
    figure(`${runs.length} ${kind}: mended`, share("mended"), "%");
    figure(`${runs.length} ${kind}: restored`, share("restored"), "%");
    figure(
      `${runs.length} ${kind}: median time`,
      runs.map((run) => run.milliseconds).sort((a, b) => a - b)[runs.length >> 1],
      "ms",
    );
  }
};
