// The memory and time of each store, for safety checks of over a million states.
import { check } from "../pkg/index.js";

// A filter lock, whose processes loop for ever, so that nothing can be swept.
const LOCK = `byte level[4], victim[4], inside;
active [4] proctype P() {
  byte l, k;
  do
  :: for (l : 1 .. 3) {
       level[_pid] = l; victim[l] = _pid;
       for (k : 0 .. 3) { k == _pid || level[k] < l || victim[l] != _pid }
     }
     d_step { inside++; assert(inside == 1) }
     d_step { inside--; level[_pid] = 0 }
  od
}`;

// Four workers who each count to 34, so that the sum only grows.
const WORKERS = `byte done[4];
active [4] proctype Worker() { end: do :: d_step { done[_pid] < 34; done[_pid]++ } od }`;

async function measure(source, options) {
  const start = performance.now();
  const report = await check({
    name: "m.pml",
    source,
    countStates: true,
    maxSeconds: 200,
    maxMegabytes: 2000,
    ...options,
  });
  if (!report.complete || report.states < 1e6)
    throw new Error(`${options.store}: ${report.states} states, not finished or too few`);
  return { ...report, milliseconds: performance.now() - start, bytes: report.storeBytes / report.states };
}

export default async ({ figure }) => {
  await measure(WORKERS, { store: "exact" });
  const exact = await measure(LOCK, { store: "exact" });
  figure("Filter lock", exact.states, "states");
  figure("Exact store", exact.bytes, "B a state");
  const compacted = await measure(LOCK, { store: "hash-compaction" });
  figure("Hash compaction", compacted.bytes, "B a state", { atMost: 12 });
  figure("Hash compaction, time against the exact store", compacted.milliseconds / exact.milliseconds, "times");
  const comback = await measure(LOCK, { store: "comback" });
  if (comback.states !== exact.states) throw new Error("ComBack counts other states than the exact store.");
  figure("ComBack", comback.bytes, "B a state", { atMost: 20 });
  figure("ComBack, time against the exact store", comback.milliseconds / exact.milliseconds, "times", { atMost: 5 });
  const swept = await measure(WORKERS, { store: "sweep-line", progress: "done[0] + done[1] + done[2] + done[3]" });
  figure("Workers", swept.states, "states");
  figure("Sweep-line, states held at once", (100 * swept.peakStates) / swept.states, "%", { atMost: 10 });
  figure("Sweep-line, with its condensed graph", swept.bytes, "B a state");
};
