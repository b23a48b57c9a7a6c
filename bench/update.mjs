// Table 5.1 of Kelly's thesis (the local update of the sliding window) carried on to larger windows, and
// whole-model updates. Each time is that of one `repair` call: parsing, checking, solving and checking again.
import { check, repair } from "../pkg/index.js";

/** The thesis's milliseconds for each window. */
const THESIS = { 4: 5813, 5: 22531, 6: 94531, 7: 278844, 8: 1020688 };
const LIMITS = { 8: { atMost: 50 }, 32: { atMost: 2000 } };

/** The protocol of section 5.2, with its attacker. Every identifier that is sent should be received. */
function slidingWindow(size) {
  const last = size - 1;
  const arrives = Array.from({ length: size }, (_, id) => `(s.sentId = ${id} -> AF r.receivedId = ${id})`);
  const source = `MODULE main
VAR s : process sender(r.receivedId); a : process attacker(s.sentId); r : process receiver(a.returnId);
ASSIGN init(s.sentId) := 0; init(a.returnId) := 0; init(r.receivedId) := 0;
SPEC AG (${arrives.join(" & ")})
MODULE sender(receivedId)
VAR sentId : 0..${last};
ASSIGN next(sentId) := case
  (sentId + 1) mod ${size} = receivedId : ((sentId + 2) mod ${size}) union sentId;
  TRUE : (sentId + 1) mod ${size};
esac;
FAIRNESS running
MODULE attacker(interceptId)
VAR returnId : 0..${last};
ASSIGN next(returnId) := case interceptId = 2 : ${Math.min(4, last)}; TRUE : interceptId; esac;
FAIRNESS running
MODULE receiver(sentId)
VAR receivedId : 0..${last};
ASSIGN next(receivedId) := case sentId = receivedId : receivedId; TRUE : (receivedId + 1) mod ${size}; esac;
FAIRNESS running
`;
  return { name: "window.smv", source };
}

/** Every state is reachable and has one to three successors. A fifth of them ask, and a fifth answer. */
function randomModel(states, seed) {
  let bits = seed;
  const below = (bound) => {
    bits = (Math.imul(bits, 1664525) + 1013904223) >>> 0;
    return Math.floor((bits / 2 ** 32) * bound);
  };
  const all = Array.from({ length: states }, (_, state) => state);
  const labels = all.map((state) => `s${state}${[":p", ":q"][below(5)] ?? ""}`);
  const edges = all.map((state) => {
    const targets = new Set([(state + 1) % states, ...Array.from({ length: below(3) }, () => below(states))]);
    return `s${state}:${[...targets].map((target) => `s${target}`).join(";")}`;
  });
  return { name: "random.kripke", source: `S = {${labels}}\nR = {${edges}}\nSPEC AG (p -> AF q)\n` };
}

export default async function ({ figure, median }) {
  /** Times a request, and insists that it gives an update. */
  async function measure(request, runs) {
    let report;
    const time = await median(async () => {
      report = await repair(request);
    }, runs);
    const [best] = report.updates;
    if (!best?.edits.length) throw new Error(`No update for ${request.name}: ${report.searches[0]?.message}`);
    const proof = best.minimal ? "minimal" : "not proved";
    return { time, best, search: report.searches[0], result: `${best.edits.length} edits, ${proof}` };
  }

  for (const size of [4, 5, 6, 7, 8, 16, 32]) {
    const model = slidingWindow(size);
    const [runs, { states }] = [size > 8 ? 3 : 7, await check({ ...model, countStates: true })];
    const usual = await measure({ ...model, scope: "local" }, runs);
    const sets = await measure({ ...model, scope: "local", edits: ["set"] }, runs);
    figure(
      `window ${size}: ${usual.search.states} of ${states} states, ${usual.result}`,
      usual.time,
      "ms",
      LIMITS[size],
    );
    figure(`  only set, as in the thesis: ${sets.result}`, sets.time, "ms", LIMITS[size]);
    if (THESIS[size]) figure("  in the thesis", THESIS[size], "ms");
  }

  const wholes = [1, 2, 3, 4, 5].map((seed) => [`random model ${seed}`, randomModel(500, seed), { atMost: 1000 }]);
  for (const [name, model, limit] of [...wholes, ["window 8", slidingWindow(8)]]) {
    const { time, search, result } = await measure({ ...model, scope: "whole" }, 3);
    figure(`whole, ${name}: ${search.states} states, ${result}`, time, "ms", limit);
  }
}
