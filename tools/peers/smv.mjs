// Holds the native command against NuSMV, which is $NUSMV or on PATH. Exits 1 if they disagree.
//
//   node tools/peers/smv.mjs [--from SEED] [--count N] [--engine NAME] [--command PATH] [FILE...]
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
    engine: { type: "string", default: "auto" },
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
const ANSWERS = { True: "holds", False: "fails", Infinite: "infinity", Undefined: "undefined" };

function readPeer(output) {
  const listed = output.matchAll(/^ {2}\[(CTL|LTL|Invar|Quantitative) +(\S+)/gm);
  const properties = [...listed].map(([, kind, answer]) => ({ kind: KINDS[kind], value: ANSWERS[answer] ?? answer }));
  return { properties, states: Number(output.match(/^reachable states: (\S+)/m)?.[1]) };
}

/** Whether each answer that was found is one that is wanted: the one in its place, if they are in the same order. */
function fits(found, wanted, isOrdered) {
  const times = (list, answer) => list.filter((other) => other === answer).length;
  const isWanted = (answer, at) => (isOrdered ? answer === wanted[at] : times(found, answer) <= times(wanted, answer));
  return found.length === wanted.length && found.every((answer, at) => answer === "unknown" || isWanted(answer, at));
}

/** `agree`, `refused` (by both), `unfinished`, or a sentence on how they differ. */
function compare(file, isOrdered) {
  const peer = run(process.env.NUSMV ?? "NuSMV", ["-dcx", "-int", file], SCRIPT);
  // NuSMV itself may run out of time, crash, or fail to translate a legal formula.
  if (!peer || peer.signal || peer.stderr.includes("tableau construction")) return "unfinished";
  // SAT neither counts states nor decides every kind of property, so it is held to what it does decide.
  const isPartial = flags.engine === "sat";
  const extent = isPartial ? ["--max-seconds", `${flags.seconds / 10}`] : ["--count-states"];
  const ours = run(flags.command, ["check", file, "--json", "--engine", flags.engine, ...extent]);
  if (!ours) return "unfinished";
  if (!ours.stdout) return `we crash: ${ours.stderr}`;
  const report = JSON.parse(ours.stdout);
  const objection = report.diagnostics.find(({ severity, code }) => severity === "error" || code === "not-portable");
  const { properties, states } = readPeer(peer.stdout);
  const isRefused = Number.isNaN(states) || properties.some(({ value }) => value === "Unchecked");
  if (isRefused)
    return objection ? "refused" : `only NuSMV objects: ${peer.stderr.trim().slice(-200).replace(/\s+/g, " ")}`;
  // NuSMV may lose its initial states over a division by zero in an LTLSPEC. docs/smv.md lists that difference.
  if (objection?.code === "division-by-zero" && /initial states set .* is empty/.test(peer.stderr)) return "refused";
  if (objection) return `only we object: line ${objection.line}: ${objection.message}`;
  const open = report.properties.filter(({ verdict }) => verdict === "unknown").length;
  if (isPartial ? open === report.properties.length : open > 0 || !report.complete) return "unfinished";

  if (!isPartial && Math.abs(states - report.states) > states * 5e-6) return `${report.states} states, not ${states}`;
  for (const kind of Object.values(KINDS)) {
    // With no fair state, NuSMV's MAX is 0 or undefined by accident. docs/smv.md lists that difference.
    if (kind === "compute" && peer.stderr.includes("fair states are empty")) continue;
    const [found, wanted] = [report.properties, properties].map((all) =>
      all.filter((property) => property.kind === kind).map(({ value, verdict }) => `${value ?? verdict}`),
    );
    if (!fits(found, wanted, isOrdered)) return `${kind}: ${found}, not ${wanted}`;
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
