// Ten times the text should cost about ten times the time. This grows each language along each dimension, and prints
// only the ratios over 13. GROWTH=TEXT keeps to the dimensions whose names hold TEXT, and prints all their ratios.
import assert from "node:assert/strict";
import { check } from "../pkg/index.js";

const MOST_RATIO = 13;
const ROUNDS = 7;
const list = (size, item, gap = " ") => Array.from({ length: size }, (_, at) => item(at, (at + 1) % size)).join(gap);
const smv = (text) => `MODULE main\n${text}`;
const ring = (size, gap) =>
  `S = {${list(size, (at) => `s${at}:p`, `,${gap}`)}}${gap}R = {${list(size, (at, next) => `s${at}:s${next}`, `,${gap}`)}}`;
const pnml = (body) => `<pnml><net id="n">${body}</net></pnml>`;

/** By extension and dimension: the larger size, and the text of any size. */
const DIMENSIONS = {
  smv: {
    "a chain of ->": [
      20_000,
      (n) => smv(`VAR x : boolean; y : boolean;\nSPEC AG (${list(n, (at) => (at % 2 ? "x" : "y"), " -> ")})`),
    ],
    "a chain of -> in a DEFINE": [
      20_000,
      (n) => smv(`VAR x : 0..3;\nDEFINE d := ${list(n, (at) => `x != ${at}`, " -> ")};\nINVARSPEC d | !d`),
    ],
    "a chain of &": [20_000, (n) => smv(`VAR x : 0..3;\nINVARSPEC ${list(n, (at) => `x != ${at + 4}`, " & ")}`)],
    "an enum with an arm for each value": [
      20_000,
      (n) =>
        smv(`VAR s : {${list(n, (at) => `v${at}`, ", ")}};\nASSIGN init(s) := v0;
          next(s) := case ${list(n, (at, next) => `s = v${at} : v${next};`, "\n")} esac;\nSPEC AG EF s = v0`),
    ],
    definitions: [
      20_000,
      (n) =>
        smv(
          `VAR x : boolean;\nDEFINE d0 := x; ${list(n, (at) => `d${at + 1} := !d${at};`, "\n")}\nINVARSPEC d${n} = x`,
        ),
    ],
    variables: [
      10_000,
      (n) => smv(list(n, (at) => `VAR x${at} : boolean; ASSIGN init(x${at}) := TRUE; next(x${at}) := !x${at};`, "\n")),
    ],
    instances: [
      5000,
      (n) => `MODULE cell VAR x : boolean; ASSIGN x := TRUE;\n${smv(`VAR ${list(n, (at) => `c${at} : cell;`, "\n")}`)}`,
    ],
    "properties that hold": [2000, (n) => smv(`VAR x : 0..3;\n${list(n, (at) => `INVARSPEC x != ${at + 4}`, "\n")}`)],
    "properties that fail": [2000, (n) => smv(`VAR x : 0..3;\n${list(n, (at) => `SPEC AG x = ${at + 4}`, "\n")}`)],
  },
  pml: {
    statements: [20_000, (n) => `byte x; init { ${list(n, () => "x++", ";\n")} }`],
    "statements on one line": [20_000, (n) => `byte x; init { false; ${list(n, () => "x++", "; ")} }`],
    options: [20_000, (n) => `int x; init { if ${list(n, (at) => `:: x = ${at}`, "\n")} fi }`],
    labels: [10_000, (n) => `byte x; init { ${list(n, (at, next) => `l${at}: x = 1; goto l${next}`, ";\n")} }`],
    variables: [20_000, (n) => `${list(n, (at) => `byte x${at};`, "\n")} init { x0++ }`],
    fields: [
      20_000,
      (n) =>
        `typedef T { ${list(n, (at) => `byte x${at};`, "\n")} }; T t; init { d_step { ${list(n, (at) => `t.x${at}++`, ";\n")} } }`,
    ],
    macros: [
      20_000,
      (n) =>
        `${list(n, (at) => `#define M${at} ${at}`, "\n")}\ninit { assert(${list(n, (at) => `M${at} >= 0`, " && ")}) }`,
    ],
    inlines: [
      10_000,
      (n) =>
        `byte x; ${list(n, (at) => `inline f${at}(v) { v++ }`, "\n")} init { ${list(n, (at) => `f${at}(x)`, ";\n")} }`,
    ],
    proctypes: [5000, (n) => `${list(n, (at) => `proctype P${at}() { byte x; x++ }`, "\n")} init { skip }`],
  },
  kripke: {
    states: [40_000, (n) => `${ring(n, "\n")}\nSPEC AG EF p`],
    "states on one line": [40_000, (n) => `${ring(n, " ").replace(`s${n - 1}:p`, `s${n - 1}`)} SPEC AG p`],
    atoms: [10_000, (n) => `S = {s:${list(n, (at) => `p${at}`, ";")}}\nR = {s:s}\nSPEC p0`],
    successors: [
      20_000,
      (n) => `S = {${list(n, (at) => `s${at}:p`, ",\n")}}\nR = {s0:${list(n, (at) => `s${at}`, ";")}}\nSPEC AX p`,
    ],
  },
  fsm: {
    states: [
      10_000,
      (n) => `begin m\n${list(n, (at) => `s${at};`)}\n${list(n, (at, next) => `s${at}; -; -; s${next};`, "\n")}\nend m`,
    ],
  },
  tasks: {
    statements: [
      10_000,
      (n) => `task t is\nevent b;\n${list(n, () => "event a;", "\n")}\nend t;\nproperty p over a, b never a b`,
    ],
  },
  cpn: {
    colours: [
      10_000,
      (n) => `colset N = int with 1..${n}; var x : N; place P : N = 1; transition t [x < ${n}] { in P: x; read P: 1 }`,
    ],
    transitions: [20_000, (n) => `place P = 1;\n${list(n, (at) => `transition t${at} { in P; out P }`, "\n")}`],
  },
  pnml: {
    places: [20_000, (n) => pnml(list(n, (at) => `<place id="p${at}"><name><text>n${at}</text></name></place>`))],
    arcs: [
      20_000,
      (n) =>
        pnml(
          `<place id="p" initialMarking="1"/>${list(n, (at) => `<transition id="t${at}"/><arc source="p" target="t${at}"/>`)}`,
        ),
    ],
  },
};

/** The mean time of a check in milliseconds. Processor time would count the compiler's threads too. */
async function cost(name, source, runs) {
  const start = performance.now();
  for (let run = 0; run < runs; run++) {
    const { diagnostics, stopped } = await check({ name, source, maxSeconds: 60 });
    assert.deepEqual([diagnostics.find(({ severity }) => severity === "error"), stopped], [undefined, undefined]);
  }
  return (performance.now() - start) / runs;
}

/** The median round. One large check and ten small ones take turns, so that both meet the same noise and collections. */
async function compare(name, largeText, smallText) {
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    const large = await cost(name, largeText, 1);
    rounds.push({ large, ratio: large / (await cost(name, smallText, 10)) });
  }
  return rounds.sort((a, b) => a.ratio - b.ratio)[ROUNDS >> 1];
}

export default async function growth({ figure }) {
  const only = process.env.GROWTH;
  for (const [extension, dimensions] of Object.entries(DIMENSIONS)) {
    for (const [dimension, [size, text]] of Object.entries(dimensions)) {
      const title = `.${extension}, ${dimension}`;
      if (!title.includes(only ?? "")) continue;
      const { large, ratio } = await compare(`m.${extension}`, text(size), text(size / 10));
      if (only === undefined && ratio <= MOST_RATIO) continue;
      figure(`${title}: ${size} in ${Math.round(large)} ms`, ratio, "times", { atMost: MOST_RATIO });
    }
  }
}
