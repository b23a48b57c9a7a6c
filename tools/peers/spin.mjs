// Holds the command against SPIN, which must be on PATH with a C compiler ($CC, or cc). It prints each model on
// which they differ in a verdict, in the unreduced state count or in what they refuse, and exits 1 if there is one.
//
//   node tools/peers/spin.mjs [--command target/debug/modelmend] [--from 0] [--count 100] [FILE.pml ...]
//
// The command may be the package's index.js. `--networks` draws the models that are made for the reductions, and
// `--states 60000` pads each model to about that size, and takes the verdicts from a check with no options.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { checker } from "./ours.mjs";
import { padded } from "./padding.mjs";
import { randomNetwork } from "./random-networks.mjs";
import { randomModel } from "./random-promela.mjs";

/** The warnings about what SPIN accepts, but reads otherwise or refuses only in its verifier. */
const MISREAD = /misreads|finds only|counts one more|ends the statement|loop that does nothing|two `else`/;
/** The receives over which SPIN backtracks wrongly: `c[i]?i`, `c?a[0], a[b]` and `c?x, eval(x)`. */
const BADLY_UNDONE = [/\[(\w+)\]\?\??(\w+, )?\1\b/, /\?(\w+)\[\w\], \1\[/, /\?(\w+), eval\(\1\)/];
const { values: flags, positionals: files } = parseArgs({
  allowPositionals: true,
  options: {
    command: { type: "string", default: "target/debug/modelmend" },
    from: { type: "string", default: "0" },
    count: { type: "string", default: "100" },
    states: { type: "string", default: "0" },
    networks: { type: "boolean" },
  },
});
const check = await checker(flags.command);
const size = Number(flags.states);
const MOST_STATES = 4 * size || 5000;

/** Thrown where SPIN gives no answer to compare with. */
class NoAnswer extends Error {}

/**
 * When SPIN backtracks over a `set_priority` of a missing process, it undoes whichever one it last made at that depth,
 * and so loses states. This gives it a harmless one to undo.
 */
function mendSetPriority(file) {
  const harmless = "(trpt+1)->o_priority = ((P0 *)pptr(0))->_priority;";
  writeFileSync(file, readFileSync(file, "utf8").replace(/^set_priority\(int pid, int pr\)\n\{/m, `$& ${harmless}`));
}

/** What differs on a model. SPIN works in the folder `cwd`. */
async function differences(source, cwd) {
  writeFileSync(join(cwd, "m.pml"), source);
  const run = (program, ...rest) =>
    spawnSync(program, rest, { cwd, encoding: "utf8", timeout: 30_000, maxBuffer: 1e8 });
  const uses = (pattern) => pattern.test(source);
  const compile = (...defines) => {
    const compiled = run(process.env.CC ?? "cc", "-w", "-DNOREDUCE", ...defines, "-o", "pan", "pan.c");
    if (compiled.status !== 0) throw new NoAnswer();
  };
  const pan = (...rest) => {
    const { stdout } = run("./pan", "-n", ...(size ? ["-w20", "-m300000"] : ["-w14", "-m30000"]), ...rest);
    const states = stdout.match(/(\d+) states, stored/)?.[1];
    if (!states || stdout.includes("depth too small")) throw new NoAnswer();
    return { states: Number(states), error: stdout.match(/^pan:\d+: (.*)/m)?.[1], stdout };
  };

  const generated = run("spin", "-o1", "-o2", "-o3", "-a", "m.pml");
  if (generated.status !== 0 || !existsSync(join(cwd, "pan.c"))) {
    const { diagnostics } = await check(source, { maxStates: 1 });
    const objects = diagnostics.some(({ severity, code }) => severity === "error" || code === "not-portable");
    const cause = (generated.stdout.match(/^.*Error: (?!dubious|invalid use of 'else').*$/m) ??
      generated.stdout.match(/^error.*$/m))?.[0];
    if (objects || generated.signal || !cause) throw new NoAnswer();
    return [`only SPIN objects: ${cause}`];
  }
  const report = await check(source, { countStates: true, maxStates: MOST_STATES });
  if (report.stopped && report.states >= MOST_STATES) throw new NoAnswer();
  // SPIN loses states where a hidden value matters.
  if (report.diagnostics.some(({ code }) => code === "hidden") || BADLY_UNDONE.some(uses)) throw new NoAnswer();
  if (uses(/set_priority/)) mendSetPriority(join(cwd, "pan.c"));
  compile("-DNOCLAIM");
  // Its table lists the options of an escape backwards, and a send among them that finds no partner undoes their rank.
  if (uses(/unless/) && / org .*=> (else|r!)/.test(run("./pan", "-d").stdout)) throw new NoAnswer();
  const [plain, found] = [pan("-A", "-E"), []];
  const fault = report.diagnostics.find((diagnostic) => diagnostic.severity === "error");
  if (fault) return plain.error ? [] : [`refused: line ${fault.line}: ${fault.message}`];

  const objection = report.diagnostics.find(({ code, message }) => code === "not-portable" && !MISREAD.test(message));
  if (objection) found.push(`only we object: line ${objection.line}: ${objection.message}`);

  const judged = size ? await check(source, {}) : report;
  const property = (kind, of = judged) => of.properties.find((property) => property.kind === kind);
  const compare = (what, { verdict }, { error }) => {
    if (verdict !== (error ? "fails" : "holds"))
      found.push(`${what} ${verdict}, but SPIN says ${error ?? "no errors"}`);
  };
  // Whatever else goes wrong stops SPIN's search, so nothing more can be compared.
  const watcher = judged.properties.find(({ name }) => name === "trace" || name === "notrace");
  if (plain.error?.includes("event_trace") || watcher?.verdict === "fails") {
    compare(watcher.name, watcher, plain);
    return found;
  }
  if (plain.error) return [`SPIN says ${plain.error}`];
  if (plain.states !== report.states) found.push(`${report.states} states, but SPIN has ${plain.states}`);
  compare("assert", property("assert"), pan("-E"));
  compare("deadlock", property("deadlock"), pan("-A"));

  const cycles = async (kind, ...rest) => {
    const unfair = pan(...rest);
    compare(kind, property(kind), unfair);
    const [fair, theirs] = [property(kind, await check(source, { fairness: "weak" })), pan(...rest, "-f")];
    // Under weak fairness SPIN misses violations on runs that end.
    const ends = fair.counterexample?.edges.some((edge) => !edge.step);
    // It takes a failed rendezvous for the end of a run, and at a true end may report what it denies without fairness.
    // It does not count a process that is held back as blocked.
    const isFalseEnd = (/stutter/.test(theirs.error) && uses(/\[0\] of/)) || !unfair.error;
    const isUnsure = theirs.error ? isFalseEnd : ends || uses(/priority|provided/);
    if (!isUnsure || fair.verdict === (theirs.error ? "fails" : "holds"))
      compare(`${kind} under weak fairness`, fair, theirs);
  };
  // SPIN finds only some of the cycles through an accept label inside `atomic`.
  const mayMiss = generated.stdout.includes("accept label inside atomic") && property("accept")?.verdict === "fails";
  if (property("accept") && !mayMiss) await cycles("accept", "-a", "-A", "-E");
  // SPIN's search for a claim also stops at the processes' own assertions and accept labels.
  const claim = watcher ? undefined : (property("ltl") ?? property("never"));
  const countsClaim = report.diagnostics.some(({ message }) => message.includes("counts one more"));
  if (claim && !countsClaim && !property("accept") && property("assert").verdict === "holds") {
    compile();
    await cycles(claim.kind, "-a", "-E");
  }
  if (property("progress") && !claim && !property("accept")) {
    compile("-DNP");
    await cycles("progress", "-l", "-A", "-E");
  }
  return found;
}

async function generated(seed) {
  const source = flags.networks ? randomNetwork(seed) : randomModel(seed);
  if (!size) return source;
  const { states } = await check(source, { countStates: true, maxStates: size });
  return padded(source, size / Math.max(states, 1), seed);
}

const seeds = Array.from({ length: Number(flags.count) }, (_, at) => Number(flags.from) + at);
const tally = { agree: 0, differ: 0, "have no answer from SPIN": 0 };
for (const name of files.length ? files : seeds) {
  const source = files.length ? readFileSync(name, "utf8") : await generated(name);
  const folder = mkdtempSync(join(tmpdir(), "modelmend-"));
  try {
    const found = await differences(source, folder);
    tally[found.length ? "differ" : "agree"] += 1;
    if (found.length) console.log(`== ${name}: ${found.join("; ")}\n${files.length ? "" : source}`);
  } catch (error) {
    if (!(error instanceof NoAnswer)) throw new Error(`on ${name}`, { cause: error });
    tally["have no answer from SPIN"] += 1;
  } finally {
    rmSync(folder, { recursive: true });
  }
}
console.log(
  Object.entries(tally)
    .map(([outcome, count]) => `${count} ${outcome}`)
    .join(", "),
);
process.exit(tally.differ > 0 ? 1 : 0);
