// Random networks of Promela processes that mostly keep to their own variables, elements and ends of channels, so
// that the reductions apply, and now and then do something for which a reduction would be wrong.
import { dice } from "./dice.mjs";

/** @param {number} seed */
export function randomNetwork(seed) {
  const { below, pick, some, oneOf, switches } = dice(seed);
  const has = switches({
    ...{ channels: 1 + below(2), elements: 2, shared: 2, trespass: 2, tests: 3, rendezvous: 4, timeout: 4, run: 2 },
    ...{ atomic: 3, unless: 5, otherwise: 3, labels: 3, asserts: 3, claims: 3, mobile: 5, spawn: 6, remote: 6 },
    ...{ records: 5, provided: 10, ltl: 2, never: 6, bystander: 3, twins: 4, hidden: 10, trace: 14 },
    ...{ link: 6, badIndex: 8 },
  });
  const count = 2 + below(2);
  const watched = [];
  let serial = 0;

  const process = (id) => {
    const rarely = (usual, ...others) => (has.trespass && !below(5) ? pick(...others) : usual);
    const me = has.run ? "id" : has.twins ? "_pid % 3" : id;
    const [from, to] = has.run || has.mobile || has.claims ? ["inp", "out"] : [`c[${me}]`, `c[(${me} + 1) % ${count}]`];
    const inp = () => (has.link && !below(4) ? "link" : rarely(from, to, "c[v]", "c[0]"));
    const out = () => (has.link && !below(4) ? "link" : rarely(to, from, "c[v]", "c[0]"));
    const index = () => rarely(me, "v", "0", `(${me} + 1) % 3`, `${me} / 2`, "w");
    const variable = () =>
      oneOf(
        [true, () => pick("v", "v", "w")],
        [true, () => pick("v", `own${rarely(id, 0, 1)}`, "m[v % 2]")],
        [has.elements, () => `a[${index()}]`],
        [has.badIndex && !below(2), () => pick("m[v]", "m[w]", "a[v + 1]", "m[own0]")],
        [has.records, () => pick(`t[${index()}].f`, `t[${rarely(me, 0)}].e[${pick(0, 1, "v % 2")}]`)],
        [has.shared && !below(2), () => pick("g", "g", "h")],
      );
    const value = () => pick(below(3), "v", variable(), `(${variable()} + 1) % 3`, me);
    const comparison = () => `${variable()} ${pick("== 0", "== 1", "!= 0", "!= 1", "!= 2", "<= 1", "<= 1")}`;
    const test = () =>
      pick(`nempty(${inp()})`, `nfull(${out()})`, `${pick("empty", "full", "nempty", "nfull")}(${pick(inp, out)()})`);
    const guard = () =>
      oneOf(
        [!has.channels || !below(2), comparison],
        [has.channels, () => `${inp()}?${pick("v", "v", "_", variable(), below(2), "eval(v)")}`],
        [has.channels, () => `${inp()}?v`],
        [has.channels, () => `${out()}!${value()}`],
        [has.channels, () => `${out()}!${value()}`],
        [has.channels && has.tests, () => pick(test(), test(), `${inp()}?[${below(2)}]`, `len(${out()}) < 1`)],
        [has.channels && has.tests && !below(2), () => pick(`${inp()}??1`, `${inp()}?<v>`, `${out()}!!${value()}`)],
        [has.rendezvous, () => pick(`r!${value()}`, `r?${pick("v", "w", below(2))}`)],
        [has.timeout && !below(2), () => pick("timeout", "timeout", "!timeout", "timeout || v == 1")],
        [has.remote && watched.length && !below(2), () => pick(...watched)],
        [has.remote && !has.run && id && !below(2), () => `P0[0]:w != ${below(3)}`],
        [has.spawn && !below(3), () => `_nr_pr ${pick("<=", ">")} ${count + below(2)}`],
      );
    const free = () =>
      oneOf(
        [true, () => `${variable()} = ${value()}`],
        [true, () => `${variable()} = ${value()}`],
        [true, () => pick(`n = (n + ${value()}) % 2`, "skip", `printf("%d", ${variable()})`, "select (v : 0 .. 1)")],
        [has.asserts, () => `assert(${comparison()} || ${comparison()})`],
        [has.link && !below(2), () => `link = ${pick(from, to, "c[v]")}`],
        [has.hidden, () => `scratch = ${value()}; ${variable()} = scratch`],
        [has.channels && has.mobile && !below(2), () => pick("out = inp", "inp = c[v]", "out = c[w]", "out = mine")],
        [has.channels && has.tests && !below(3), () => `v = len(${pick(inp, out)()})`],
      );
    // Which of its options are reached tells what values the variable can have here.
    const probe = () => {
      const name = variable();
      return `if :: ${name} == 0 :: ${name} == 1 :: ${name} > 1 fi`;
    };
    const options = (depth) => {
      const all = some(1, 2, () => `${guard()}; ${sequence(depth - 1, 1)}`);
      if (has.otherwise && below(2)) all.push(`else -> ${free()}`);
      return all.map((option) => `\n  :: ${option}`).join("");
    };
    const statement = (depth) =>
      oneOf(
        [true, free],
        [true, free],
        [true, guard],
        [has.channels, guard],
        [has.channels, () => `${inp()}?v; ${out()}!${value()}`],
        [true, probe],
        [depth, () => `if ${options(depth)}\n  fi`],
        [depth && !below(2), () => `do ${options(depth)}\n  :: ${pick(guard, free)()}; break\n  od; skip`],
        [depth && has.atomic, () => `atomic { ${pick(guard, free)()}; ${pick(guard, free, probe)()}; ${free()} }`],
        [depth && has.atomic && !has.rendezvous, () => `d_step { ${guard()}; ${free()} }`],
        [depth && has.unless, () => `{ ${guard()}; ${sequence(0, 2)} } unless { ${guard()}; ${free()} }`],
        [has.spawn && !below(2), () => `atomic { _nr_pr < ${count + 3} -> run Child(${pick(inp, out)()}, v) }`],
        [has.spawn && has.mobile, () => `atomic { _nr_pr < ${count + 3} -> run Child(mine, v) }; mine?v`],
      );
    const labels = [];
    const labelled = (depth, at) => {
      const text = statement(depth);
      if (!at || below(3) || !(has.labels || has.remote || has.ltl)) return text;
      labels.push(`${has.labels ? pick("end", "accept", "progress", "progress") : pick("end", "L")}${serial++}`);
      return `${labels.at(-1)}: ${text}`;
    };
    const sequence = (depth, most) => some(1, most, (at) => labelled(depth, at)).join("; ");

    const body = `${pick(guard, free)()}; ${sequence(1, 4)}`;
    const copies = has.twins && id === count - 1 ? 2 : 1;
    if (copies === 1 && !has.run) watched.push(...labels.map((label) => `P${id}@${label}`));
    const ends = `chan inp = c[${me}], out = c[(${me} + 1) % ${count}];`;
    return [
      has.run ? `proctype P${id}(chan inp, out; byte id)` : `active [${copies}] proctype P${id}()`,
      has.provided && below(2) ? `provided (${pick("g != 1", "own0 != 1", "a[0] != 2", "len(c[0]) == 0")}) {` : "{",
      `  byte v, w = ${below(2)}, m[2]; ${has.mobile ? "chan mine = [1] of { byte };" : ""}`,
      (has.mobile || has.claims) && !has.run && `  ${ends}`,
      has.claims && has.channels && `  ${pick(`xr ${from}; xs ${to};`, `xr ${from};`, `xs ${to};`, "")}`,
      `  ${has.channels && below(3) ? `${to}!${below(3)};` : "skip;"}`,
      below(2) ? `  ${body}` : `  ${pick("end: ", "end: ", "")}do :: ${body} od`,
      "}",
    ];
  };
  const processes = Array.from({ length: count }, (_, id) => process(id));

  const start = (id, kind = id) => {
    const next = has.trespass && !below(4) ? below(3) : (id + 1) % count;
    return `run P${kind}(c[${id}], c[${next}], ${has.trespass && !below(4) ? below(3) : id})`;
  };
  const starts = [...processes.map((_, id) => start(id)), ...(has.twins ? [start(2, 0)] : [])].join("; ");
  const atom = () =>
    oneOf(
      [true, () => `(${pick("g", "own0", "own1", "own0", "n")} ${pick("==", "!=")} ${below(3)})`],
      [has.elements, () => `(a[${below(2)}] ${pick("==", "!=")} ${below(3)})`],
      [has.channels, () => `(len(c[${below(2)}]) ${pick("==", "!=")} ${below(2)})`],
      [has.channels && !below(2), () => pick("(len(c[own0]) == 0)", "(c[0]?[1])")],
      [has.link, () => "(len(link) == 0)"],
      [has.remote && !has.run, () => `(P0[0]:v ${pick("==", "!=")} ${below(3)})`],
      [watched.length, () => pick(...watched)],
    );
  const formula = () =>
    pick(
      () => `[] (${atom()} || ${atom()})`,
      () => `${pick("<>", "[]<>", "<>[]")} ${atom()}`,
      () => `${pick("<>", "[]<>", "<>[]")} (${atom()} ${pick("&&", "||")} ${atom()})`,
      () => `[] (${atom()} -> ${pick("<>", "[]")} ${atom()})`,
      () => `${pick("", "!")}(${atom()} ${pick("U", "W", "V")} ${atom()})`,
      () => `([]<> ${atom()}) -> ([]<> ${atom()})`,
    )();
  const claim = () =>
    pick(
      `do :: true :: ${atom()} -> break od; accept: do :: ${atom()} od`,
      `do :: true :: ${atom()} -> break od; ${atom()}; ${atom()}`,
      "do :: true :: np_ -> break od; accept: do :: np_ od",
      `do :: ${atom()} -> accept: skip :: true od`,
    );
  const child = () => pick("e!k", "e?k", "a[k] = 1", "own0 = k", "e!k; e!2", "g = k", "k++; a[k % 3] = k % 3");
  const bystander = () =>
    pick("g = 1; g = 2", "h = 1; assert(false)", "do :: h = 1 - h od", "bit k; do :: k = !k od", "timeout -> g = 2");
  const parts = [
    `chan c[3] = [${1 + below(2)}] of { byte };`,
    has.rendezvous && "chan r = [0] of { byte };",
    "byte g, h, n, own0, own1, own2, a[3];",
    has.link && "chan link = [1] of { byte };",
    has.hidden && "hidden byte scratch;",
    has.records && "typedef T { byte f; byte e[2] }; T t[3];",
    has.spawn && `proctype Child(chan e; byte k) { ${child()} }`,
    ...processes.flat(),
    has.run && `init { ${pick("atomic ", "atomic ", "")}{ ${starts} } }`,
    has.bystander && `active proctype B() { ${bystander()} }`,
    ...(has.ltl ? some(1, 3, (at) => `ltl f${at} { ${formula()} }`) : [has.never && `never { ${claim()} }`]),
    has.trace && has.channels && `trace { end: do :: c[0]!${below(2)}; c[1]?_ :: c[1]?_ od }`,
  ];
  return `${parts.filter(Boolean).join("\n")}\n`;
}
