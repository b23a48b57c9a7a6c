// Tasks and the search strategies, through the public `check`.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { check } from "../../pkg/index.js";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const verdictOf = (report) => report.properties[0].verdict;

test("the lock is conclusive, and inconclusive without its variable automaton", async () => {
  const source = read("www/examples/lock.tasks");
  assert.equal(verdictOf(await check({ name: "m.tasks", source, refine: false })), "holds");
  const without = { name: "m.tasks", source: `${source}without locked` };
  const [property] = (await check({ ...without, refine: false })).properties;
  assert.deepEqual([property.kind, property.verdict], ["events", "unknown"]);
  assert.match(property.counterexample.why, /variable automaton of `locked`/);
  assert.equal(verdictOf(await check(without)), "holds");
});

test("a flag that is set after the accept lets the caller lock twice", async () => {
  const [property] = (await check({ name: "m.tasks", source: read("www/examples/lock-race.tasks") })).properties;
  assert.equal(property.verdict, "fails");
  const calls = property.counterexample.edges.map(({ step }) => step.action).filter((name) => name.includes("."));
  assert.deepEqual(calls, ["Task2.lock", "Task2.lock"]);
});

test("two-stage search visits at most 15% of breadth-first's states on the subjects", async () => {
  const names = readdirSync(new URL("../subjects", import.meta.url)).filter((name) => name.endsWith(".tasks"));
  assert.ok(names.length >= 20);
  let sum = 0;
  for (const name of names) {
    const request = { name, source: read(`tests/subjects/${name}`), refine: false, maxSeconds: 600 };
    const [wide, guided] = [await check(request), await check({ ...request, search: "two-stage" })];
    assert.deepEqual([verdictOf(wide), verdictOf(guided)], ["unknown", "unknown"], name);
    sum += guided.states / wide.states;
  }
  assert.ok(sum / names.length <= 0.15, `the mean is ${sum / names.length}`);
});
