// No input may trap or hang the package. Past a limit the answer is a sentence, and the next check works.
import assert from "node:assert/strict";
import { test } from "node:test";
import { check, nayo, repair } from "../../pkg/index.js";

const KRIPKE = "S = {s:p}\nR = {s:s}\n";
const SMV = "MODULE main\nVAR p : boolean;\nASSIGN p := TRUE;\n";
const many = (count, make, between = "") => Array.from({ length: count }, (_, index) => make(index)).join(between);
const brackets = (inner) => `${"(".repeat(100_000)}${inner}${")".repeat(100_000)}`;
const errorsOf = (report) => report.diagnostics.filter(({ severity }) => severity === "error");
const verdictsOf = (report) => report.properties.map(({ verdict }) => verdict);

const REFUSED = [
  ["nested brackets", "m.kripke", `${KRIPKE}SPEC ${brackets("p")}`, /nested more than 200/],
  ["nested brackets", "m.smv", `${SMV}SPEC ${brackets("p")}`, /nested more than 200/],
  ["nested brackets", "m.pml", `init { assert${brackets("1")} }`, /nested more than 200/],
  ["nested brackets", "m.cpn", `place P;\nINVARSPEC ${brackets("P")}`, /nested more than 200/],
  ["nested brackets", "m.fsm", `begin A\n1;\nend A\nSPEC ${brackets("TRUE")}`, /nested more than 200/],
  ["nested loops", "m.tasks", `task T\n${"loop\n".repeat(100_000)}`, /nested more than 200/],
  ["nested blocks", "m.pml", `init { ${"if :: ".repeat(100_000)} }`, /nested more than 200/],
  ["nested negations", "m.smv", `${SMV}SPEC ${"!".repeat(100_000)}p`, /nested more than 200/],
  ["nested elements", "m.pnml", `<pnml><net>${"<page>".repeat(100_000)}`, /./],
  ["a module inside itself", "m.smv", "MODULE main VAR a : m;\nMODULE m VAR b : m;", /itself/],
  [
    "modules that double",
    "m.smv",
    `MODULE main VAR a : m0;\n${many(60, (i) => `MODULE m${i} VAR a : m${i + 1}; b : m${i + 1};\n`)}MODULE m60`,
    /limit/,
  ],
  ["an inline inside itself", "m.pml", "inline f() { f() }\ninit { f() }", /itself/],
  [
    "a macro that doubles 60 times",
    "m.pml",
    `#define M0 1\n${many(60, (i) => `#define M${i + 1} M${i} + M${i}\n`)}init { assert(M60) }`,
    /limit/,
  ],
  ["a huge array", "m.pml", "byte a[2000000000];\ninit { skip }", /limit/],
  ["a huge array", "m.smv", "MODULE main VAR a : array 0..2000000000 of boolean;", /limit/],
  ["an endless d_step", "m.pml", "init { d_step { do :: skip od } }", /d_step/],
  ["a cut-off file", "m.pnml", '<pnml><net id="n"><page id="g"><place id="p', /./],
  [
    "entity expansion",
    "m.pnml",
    `<!DOCTYPE pnml [<!ENTITY e0 "ha">${many(30, (i) => `<!ENTITY e${i + 1} "${`&e${i};`.repeat(10)}">`)}]><pnml>&e30;</pnml>`,
    /./,
  ],
  ["too much text", "m.smv", " ".repeat(17 << 20), /16 MB/],
  ["an unknown extension", "m.txt", KRIPKE, /must end in/],
  ...["smv", "pml", "kripke", "fsm", "tasks", "cpn", "pnml"].map((end) => ["an empty file", `m.${end}`, "", /./]),
];

for (const [what, name, source, sentence] of REFUSED) {
  test(`${what} in ${name} gets a sentence`, async () => {
    const [error] = errorsOf(await check({ name, source }));
    assert.match(error?.message ?? "", sentence);
    assert.notEqual(error.code, "internal");
    assert.ok(error.line >= 1);
  });
}

const flat = (operator) => many(20_000, () => "p", ` ${operator} `);
const deep = (wrap) => `${many(90, () => wrap)}p${")".repeat(90)}`;
const ORDINARY = [
  ["m.kripke", `${KRIPKE}SPEC AG (${flat("&")})\nLTLSPEC G (${flat("|")})\nINVARSPEC ${flat("<->")}`],
  ["m.kripke", `${KRIPKE}SPEC ${many(20_000, () => "AX p", " & ")}\nSPEC ${deep("AX (")}`],
  [
    "m.smv",
    `${SMV}SPEC AG (${flat("&")})\nLTLSPEC G (${flat("|")})\nINVARSPEC ${many(20_000, () => "1", " + ")} = 20000`,
  ],
  [
    "m.smv",
    `${SMV}DEFINE d0 := p;\n${many(20_000, (i) => `d${i + 1} := d${i} & p;\n`)}INVARSPEC d20000\nSPEC ${deep("AX (")}`,
  ],
  ["m.pml", `bool p = true;\ninit { assert(${flat("&&")}); assert(${deep("!(")}) }\nltl { [] (${flat("||")}) }`],
  ["m.pml", `int n;\ninit { ${"n++; ".repeat(20_000)} assert(n == 20000) }`],
];

for (const [index, [name, source]] of ORDINARY.entries()) {
  test(`long or deep text within the limits works: ${name}, ${index + 1}`, async () => {
    const report = await check({ name, source, maxSeconds: 120 });
    assert.deepEqual(errorsOf(report), []);
    assert.deepEqual(new Set(verdictsOf(report)), new Set(["holds"]));
  });
}

test("a search that reaches a limit is not finished, and the next check works", async () => {
  const source = "int n;\nactive proctype P() { do :: n++ :: assert(n != -1) od }";
  const limits = { states: { maxStates: 1000 }, time: { maxSeconds: 0.05 }, memory: { maxMegabytes: 1 } };
  for (const [reason, limit] of Object.entries(limits)) {
    const report = await check({ name: "m.pml", source, countStates: true, ...limit });
    assert.deepEqual([report.complete, report.stopped.reason], [false, reason]);
    assert.deepEqual(verdictsOf(report), ["unknown", "unknown"]);
  }
  assert.deepEqual(verdictsOf(await check({ name: "m.kripke", source: `${KRIPKE}SPEC AG p` })), ["holds"]);
});

test("a request of the wrong shape is a report from every call", async () => {
  for (const request of [
    undefined,
    7,
    {},
    { name: "m.smv", source: 7 },
    { name: "m.smv", source: SMV, store: "none" },
  ]) {
    for (const call of [check, repair, nayo]) assert.equal(errorsOf(await call(request)).length, 1);
  }
});

test("a run that is widest in its middle keeps within the allowance for evidence", async () => {
  const source = `chan queue = [1500] of { int };
init { int n; do :: nfull(queue) -> queue ! 1000000 :: full(queue) -> break od;
  do :: queue ? n :: empty(queue) -> assert(false) od }`;
  const report = await check({ name: "m.pml", source, properties: ["assert"], maxMegabytes: 128 });
  assert.deepEqual(verdictsOf(report), ["fails"]);
  assert.ok(report.properties[0].counterexample.omitted > 0);
  assert.ok(JSON.stringify(report).length < 5 << 20);
});
