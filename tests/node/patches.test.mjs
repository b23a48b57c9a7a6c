// Source patches: the known faults are found, the hollow fixes are not offered, and every patch really holds.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { check, repair } from "../../pkg/index.js";
import { inRoot } from "../../tools/setup.mjs";

const read = (folder, name) => ({ name, source: readFileSync(inRoot(folder, name), "utf8") });
const example = (name) => read("www/examples", name);

function broken(model, right, wrong) {
  assert.ok(model.source.includes(right), right);
  return { ...model, source: model.source.replace(right, wrong) };
}

/** The patched texts, best first, once each is seen to hold. */
async function patched(model, options) {
  const { patches, complete } = await repair({ ...model, scope: "source", maxSeconds: 300, ...options });
  assert.ok(complete);
  for (const { source } of patches) {
    const { properties, diagnostics } = await check({ ...model, ...options, source, countStates: true });
    assert.deepEqual(
      [diagnostics, new Set(properties.map(({ verdict }) => verdict))],
      [[], new Set(["holds"])],
      source,
    );
  }
  return patches.map(({ source }) => source);
}

test("the thesis's repair of its mutex is among the first three, and lowering the flag is never offered", async () => {
  const model = example("mutex.pml");
  const texts = await patched(model);
  assert.ok(texts.slice(0, 3).includes(model.source.replace("turn1B = false", "turn1B = true")));
  const hollow = model.source.replace("ta = true", "ta = false");
  assert.ok((await check({ ...model, source: hollow })).properties.every(({ verdict }) => verdict === "holds"));
  assert.ok(texts.every((text) => text.includes("ta = true")));
});

test("the sliding window's attacker is found", async () => {
  const model = example("sliding-window.smv");
  assert.ok((await patched(model)).slice(0, 3).includes(model.source.replace("= 2 : 4;", "= 2 : 2;")));
});

test("every philosopher can still eat after each fix of their deadlock", async () => {
  const model = example("philosophers.pml");
  const texts = await patched(model);
  assert.ok(texts.length > 0);
  for (const text of texts) {
    const source = `${text}\n${[0, 1, 2].map((who) => `ltl fasts${who} { [] !eating[${who}] }`).join("\n")}`;
    const { properties } = await check({ ...model, source });
    assert.deepEqual(
      properties.slice(2).map(({ verdict }) => verdict),
      ["fails", "fails", "fails"],
      text,
    );
  }
});

const GIGAMAX = "../shared/corpus/smv/nusmv-examples/psl-samples";
test("the thesis's fault in gigamax is found", { skip: !existsSync(inRoot(GIGAMAX)) }, async () => {
  const model = read(GIGAMAX, "gigamax.smv");
  const faulty = broken(model, "writable := (state = owned)", "writable := (state = shared)");
  const { patches } = await repair({ ...faulty, scope: "source", maxSeconds: 300 });
  assert.ok(patches.slice(0, 3).some(({ source }) => source === model.source));
});

test("locked lines and constraints are obeyed", async () => {
  const model = example("oven.smv");
  const lines = model.source.split("\n");
  const changedLine = (text) => 1 + text.split("\n").findIndex((line, at) => line !== lines[at]);
  const [best] = await patched(model);
  const others = await patched(model, { lockedLines: [changedLine(best)] });
  assert.ok(others.length > 0 && others.every((text) => text.includes(lines[changedLine(best) - 1])));

  const files = { "oven.constraints": "keep EF oven = jammed & AG (oven = jammed -> EX oven = stuck)" };
  const { properties } = await check({ ...model, source: best, files });
  assert.equal(properties.at(-1).verdict, "fails");
  assert.ok((await patched(model, { files })).length > 0);
});

test("a fix that makes the trigger unreachable is offered only with allowVacuous", async () => {
  const source = `MODULE main
VAR asked : boolean; granted : boolean;
ASSIGN init(granted) := FALSE; next(granted) := FALSE;
  init(asked) := FALSE; next(asked) := TRUE;
SPEC AG (asked -> AF granted)`;
  const [model, lockedLines] = [{ name: "m.smv", source }, [1, 2, 3]];
  assert.deepEqual(await patched(model, { lockedLines }), []);
  assert.match(
    (await patched(model, { lockedLines, allowVacuous: true }))[0],
    /next\(asked\) := (FALSE|asked|granted)/,
  );
});

test("the models into which the benchmark seeds faults are correct, and need no patch", async () => {
  for (const name of readdirSync(inRoot("tests/patches")).filter((file) => !file.endsWith(".md"))) {
    const model = read("tests/patches", name);
    assert.ok(
      (await check(model)).properties.every(({ verdict }) => verdict === "holds"),
      name,
    );
    assert.deepEqual(await patched(model), []);
  }
});

test("a patch that changes what a property's words mean says so", async () => {
  const { patches } = await repair({ ...example("oven.smv"), scope: "source", maxSeconds: 300 });
  const redefining = patches.filter(({ source }) => !source.includes("heat  := oven in {cooking, done}"));
  assert.ok(redefining.length > 0 && !redefining.includes(patches[0]));
  for (const { summary } of redefining) assert.match(summary, /A property uses this definition/);
});
