// Holds the native command against NuSMV, which must be on PATH. Exits 1 if they disagree.
//
//   node tools/peers/smv.mjs [--from SEED] [--count N] [--command PATH] [FILE...]
//
// Without files it checks random models, and keeps each disagreement in build/peers/.
import { spawnSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { inRoot } from "../setup.mjs";
import { randomModel } from "./smv-models.mjs";

const { values: flags, positionals: files } = parseArgs({
  allowPositionals: true,
  options: {
    from: { type: "string", default: "0" },
    count: { type: "string", default: "200" },
    seconds: { type: "string", default: "5" },
    command: { type: "string", default: inRoot("target/release/modelmend") },
  },
});

function run(command, args, input) {
  const result = spawnSync(command, args, {
    input,
    encoding: "utf8",
    timeout: flags.seconds * 1000,
    maxBuffer: 1 << 28,
  });
  if (result.error?.code === "ETIMEDOUT") return undefined;
  if (result.error) throw result.error;
  return result;
}

// In batch mode NuSMV prints verdicts in an order of its own, so it is asked for its numbered list.
const SCRIPT = "set on_failure_script_quits\ngo\ncheck_property\nprint_reachable_states\nshow_property\nquit\n";
const KINDS = { CTL: "ctl", LTL: "ltl", Invar: "invar", Quantitative: "compute" };
const ANSWERS = { True: "holds", False: "fails", Infinity: "infinity", Undefined: "undefined" };

function readPeer(output) {
  const listed = output.matchAll(/^ {2}\[(CTL|LTL|Invar|Quantitative) +(\S+)/gm);
  const properties = [...listed].map(([, kind, answer]) => ({ kind: KINDS[kind], value: ANSWERS[answer] ?? answer }));
  return { properties, states: Number(output.match(/^reachable states: (\S+)/m)?.[1]) };
}

/** `agree`, `refused` (by both), `unfinished`, or a sentence on how they differ. */
function compare(file, isOrdered) {
  const peer = run("NuSMV", ["-dcx", "-int", file], SCRIPT);
  // NuSMV itself may run out of time, crash, or fail to translate a legal formula.
  if (!peer || peer.signal || peer.stderr.includes("tableau construction")) return "unfinished";
  const ours = run(flags.command, ["check", file, "--json", "--count-states"]);
  if (!ours) return "unfinished";
  if (!ours.stdout) return `we crash: ${ours.stderr}`;
  const report = JSON.parse(ours.stdout);
  const objection = report.diagnostics.find(({ severity, code }) => severity === "error" || code === "not-portable");
  const { properties, states } = readPeer(peer.stdout);
  const isRefused = Number.isNaN(states) || properties.some(({ value }) => value === "Unchecked");
  if (isRefused)
    return objection ? "refused" : `only NuSMV objects: ${peer.stderr.trim().slice(-200).replace(/\s+/g, " ")}`;
  if (objection) return `only we object: line ${objection.line}: ${objection.message}`;
  if (!report.complete || report.properties.some(({ verdict }) => verdict === "unknown")) return "unfinished";

  if (Math.abs(states - report.states) > states * 5e-6) return `${report.states} states, not ${states}`;
  for (const kind of Object.values(KINDS)) {
    // With no fair state, NuSMV's MAX is 0 or undefined by accident. docs/smv.md lists that difference.
    if (kind === "compute" && peer.stderr.includes("fair states are empty")) continue;
    const [found, wanted] = [report.properties, properties].map((all) => {
      const list = all.filter((property) => property.kind === kind).map(({ value, verdict }) => `${value ?? verdict}`);
      return (isOrdered ? list : list.toSorted()).join();
    });
    if (found !== wanted) return `${kind}: ${found}, not ${wanted}`;
  }
  return "agree";
}

const tally = { agree: 0, refused: 0, unfinished: 0, disagree: 0 };
function judge(file, isOrdered) {
  const outcome = compare(file, isOrdered);
  const isFine = outcome in tally;
  tally[isFine ? outcome : "disagree"] += 1;
  if (!isFine || !isOrdered) console.log(`${file}: ${outcome}`);
  return isFine;
}

for (const file of files) judge(file, false);
mkdirSync(inRoot("build/peers"), { recursive: true });
for (let index = 0; files.length === 0 && index < Number(flags.count); index++) {
  const seed = Number(flags.from) + index;
  const file = inRoot(`build/peers/${seed}.smv`);
  writeFileSync(file, randomModel(seed));
  if (judge(file, true)) rmSync(file);
}
console.log(tally);
process.exit(tally.disagree > 0 ? 1 : 0);
