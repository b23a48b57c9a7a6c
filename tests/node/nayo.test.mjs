// The public `nayo` call.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { nayo } from "../../pkg/index.js";

const file = (path) => ({
  name: path.split("/").at(-1),
  source: readFileSync(new URL(`../../${path}`, import.meta.url), "utf8"),
});
const FIGURE_4 = file("tests/models/fsm/figure_4.fsm");
const statuses = (report) => report.properties.map(({ verdict, status }) => `${verdict} ${status}`);

test("Figure 4 gives the paper's graph, and searches that stop at the plateau", async () => {
  const report = await nayo(FIGURE_4);
  assert.deepEqual(report.diagnostics, []);
  assert.deepEqual(report.graph, { orNodes: 11, andNodes: 4, yesEdges: 20, noEdges: 19 });
  assert.equal(report.reached.indexOf(11) + 1, report.plateau);
  assert.equal(report.reached.length, report.plateau + 50);
});

test("`searches` is exact, and a seed gives the same searches however many follow", async () => {
  const reached = async (searches, seed) => (await nayo({ ...FIGURE_4, searches, seed })).reached;
  const long = await reached(500, 3);
  assert.equal(long.length, 500);
  assert.deepEqual(await reached(5, 3), long.slice(0, 5));
  assert.notDeepEqual(await reached(5, 4), long.slice(0, 5));
  assert.deepEqual(await reached(0, 3), []);
});

test("a violation fails only when it replays, and nothing ever holds", async () => {
  const report = await nayo({ ...file("www/examples/print-queue.fsm"), maxStates: 5000, countStates: true });
  assert.deepEqual(statuses(report), ["unknown unconfirmed", "fails confirmed"]);
  assert.ok(["Left.printing", "Right.printing"].every((node) => report.properties[0].claim.includes(node)));
  assert.equal(report.properties[1].counterexample.states.at(-1).values.sheets, 0);
  assert.equal(report.exhaustive.covered, report.exhaustive.goals);
});

test("a model that does not translate is told why, and is still hunted", async () => {
  const source =
    "MODULE main\nVAR n : 0..9;\nINIT n = 0\nTRANS next(n) = (n + 1) mod 10\nINVARSPEC n < 7\nLTLSPEC F G n = 3\n";
  const report = await nayo({ name: "m.smv", source });
  assert.match(report.diagnostics[0].message, /cannot express `INIT`/);
  assert.equal(report.diagnostics[0].line, 3);
  assert.deepEqual(statuses(report), ["fails confirmed", "fails confirmed"]);
});

test("a bug is confirmed in a model of billions of states", async () => {
  const report = await nayo({ ...file("www/examples/ticket-lock.pml"), searches: 1, maxStates: 8000 });
  const { counterexample } = report.properties.find(({ kind }) => kind === "assert");
  assert.equal(counterexample.states.at(-1).values.inside, 2);
});

test("searches that never level off end at the limit on time", async () => {
  const source = "int n; begin A a; a; -; n := (n * 5 + 1) mod 1000003; a; a; -; n := (n + 7) mod 1000003; a; end A";
  const report = await nayo({ name: "m.fsm", source, searches: 1_000_000, maxSeconds: 0.2 });
  assert.equal(report.stopped.reason, "time");
});
