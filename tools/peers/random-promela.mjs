// Small random Promela models. Each seed switches a few features on, so that their combinations meet often.
import { dice } from "./dice.mjs";

/** @param {number} seed */
export function randomModel(seed) {
  const { below, pick, some, oneOf, switches } = dice(seed);
  const odds = { buffered: 2, rendezvous: 3, atomic: 2, dStep: 3, unless: 4, jumps: 3, timeout: 5, run: 3, loops: 2 };
  const rare = { provided: 8, priorities: 8, labels: 2, ltl: 3, never: 3, trace: 10, last: 12, wide: 5 };
  const text = { inline: 3, macros: 3, lines: 3 };
  const data = { records: 4, mtypes: 5, hidden: 8, probes: 8, remote: 8 };
  const has = switches({ ...odds, ...rare, ...text, ...data });
  has.priorities &&= !has.rendezvous;
  has.probes &&= !has.rendezvous;
  let labels = [];
  let serial = 0;
  /** The inlines and macros that statements have been moved into. */
  const definitions = [];
  const inlined = (body) => {
    const name = `f${serial++}`;
    definitions.push(`inline ${name}(v) { ${body.replaceAll(/\bx\b/g, "v")} }`);
    return `${name}(${pick("x", "x", "a[b]")})`;
  };
  const defined = (body) => {
    const name = `M${serial++}`;
    definitions.push(
      `#define ${name}(p) ${body
        .replaceAll(/\by\b/g, "p")
        .replaceAll("\n::", " \\\n::")
        .replaceAll(/\n(fi|od)/g, " $1")}`,
    );
    return `${name}(y)`;
  };

  const global = () => pick("x", "y", "b", `a[${pick("0", "1", "b")}]`);
  const member = () => pick("u.f", "u.e[b]", "w[b].g", "w[1].e[0]", "narrow");
  const variable = () => (has.records && !below(3) ? member() : pick(global(), global(), "l"));
  const successor = () => (has.macros && below(2) ? `NEXT(${variable()})` : `(${variable()} + 1) % 3`);
  const value = () => pick(below(3), has.macros ? "TWO" : below(3), variable(), successor());
  const operator = () => pick("+", "-", "*", "&", "|", "^", "<", ">=", "&&", "||");
  const wide = (depth) =>
    oneOf(
      [true, () => pick(variable(), "s", below(300), `(-${below(9)})`, "_pid")],
      [depth, () => `(${wide(depth - 1)} ${operator()} ${wide(depth - 1)})`],
      [depth, () => `(${wide(depth - 1)} ${pick("/", "%", ">>", "<<")} ${1 + below(7)})`],
      [depth, () => `(${pick("~", "!", "-")}${wide(depth - 1)})`],
      [depth, () => `(${wide(depth - 1)} -> ${wide(depth - 1)} : ${wide(depth - 1)})`],
    );
  const comparison = (left) => `${left} ${pick("==", "!=", "<", "<=")} ${below(3)}`;
  const colour = () => pick("red", "green", "blue");
  const queue = () => pick("q", "q", "c[b]", "own");
  const condition = () =>
    oneOf(
      [true, () => comparison(variable())],
      [true, () => `${comparison(variable())} ${pick("&&", "||")} ${comparison(variable())}`],
      [has.buffered, () => `${pick("len", "empty", "nempty", "full", "nfull")}(${queue()})`],
      [has.buffered, () => `${queue()}${pick("?", "??")}[${field()}, ${field()}]`],
      [has.timeout, () => (has.lines ? "(timeout)" : "timeout")],
      [has.run, () => comparison("_nr_pr - 1")],
      [has.last, () => comparison("_last")],
      [has.wide, () => wide(2)],
      [has.macros, () => `IS(${variable()}, ${below(3)})`],
      [has.mtypes, () => pick(`m ${pick("==", "!=", "<")} ${colour()}`, `mail?[${colour()}(_)]`, "size == big")],
      [has.records, () => pick("nfull(box)", "len(box) == 1")],
      [has.priorities, () => comparison(`get_priority(${pick("_pid", 0, 1)})`)],
      [has.probes, () => `_pid != 0 && ${pick("", "!")}enabled(0)`],
      [has.remote && !has.run, () => comparison(pick("P0[0]:l", "P0:l"))],
    );
  const field = () => pick(variable(), "_", below(2), `eval(${variable()})`);
  const free = () =>
    oneOf(
      [true, () => `${variable()} = ${value()}`],
      [true, () => `${variable()} = ${value()}`],
      [true, () => pick("skip", 'printf("hi")', `assert(${comparison(variable())} || ${comparison(variable())})`)],
      [has.wide, () => `${pick("s", "b", "l")} = ${wide(2)} % 3`],
      [has.mtypes, () => pick(`m = ${colour()}`, `size = ${pick("big", "small")}`, "printm(m)", "x = m % 3")],
      [has.records, () => pick("narrow++", "narrow--", "w[b].g--")],
      [has.priorities, () => `set_priority(${pick("_pid", 0, 1)}, ${1 + below(2)})`],
    );
  const transfer = (canMeet) =>
    oneOf(
      [true, free],
      [has.buffered, () => `${queue()}${pick("!", "!", "!!")}${value()}, ${value()}`],
      [has.buffered, () => `${queue()}${pick("?", "?", "??")}${pick(variable(), below(2))}, ${field()}`],
      [has.buffered && !below(3), () => pick(`q?<${field()}, _>`, "own = q")],
      [has.mtypes, () => pick(`mail!${colour()}(${value()})`, `mail?${pick("m", colour())}(${field()})`, "mail!m, 1")],
      [has.records, () => `box${pick("!", "?")}${pick("u", "w[b]")}`],
      [has.rendezvous && canMeet, () => `r!${value()}`],
      [has.rendezvous && canMeet, () => `r?${field()}`],
    );

  const select = () =>
    pick(
      `select (l : 0 .. ${pick(2, "b", "(2)", "x % 2 + 1")})`,
      "select (l : b .. 2)",
      "select (l : 1 .. 34); l = l % 3",
    );
  const counted = (body) => `for (k ${pick(": 0 .. 1", ": b .. 1", ": 1 .. x % 3", "in a")}) { ${body} }`;
  const marked = (text) =>
    has.labels && !below(4) ? `${pick("end", "accept", "progress")}${serial++}: ${text}` : text;
  /** What never blocks, as the inside of a d_step must not. */
  const certain = (depth) =>
    oneOf(
      [true, free],
      [true, free],
      [has.loops, select],
      [depth && has.loops, () => counted(free())],
      [depth, () => `${pick("", "atomic ", "d_step ")}{ ${free()}; ${marked(certain(depth - 1))} }`],
      [depth && has.inline, () => inlined(certain(depth - 1))],
      [depth && has.macros, () => defined(certain(depth - 1))],
      [depth, () => `if :: ${condition()} -> ${certain(depth - 1)} :: ${pick("else", "true")} -> ${free()} fi`],
      [depth && !below(2), () => `do :: l < 2 -> l++ :: else -> break od; ${free()}`],
    );
  const options = (at) => {
    const all = some(1, 3, () => sequence({ ...at, inOption: true }));
    const block = () => `${pick("", "atomic ", "d_step ")}{ else -> ${free()} }`;
    const otherwise = () => oneOf([true, () => "else"], [true, () => `else -> ${sequence(at)}`], [has.dStep, block]);
    if (!below(3)) all.splice(below(all.length + 1), 0, otherwise());
    return all.map((option) => `\n:: ${option}`).join("");
  };
  const statement = (at) => {
    const inner = { ...at, depth: at.depth - 1, inOption: false };
    const deep = at.depth > 0;
    const head = () =>
      pick(
        condition,
        () => transfer(!below(4)),
        () => certain(1),
      )();
    const exit = () => pick("break", `${condition()} -> break`, `${free()}; break`);
    return oneOf(
      [true, () => transfer(true)],
      [true, () => transfer(true)],
      [true, () => pick(free, condition)()],
      [deep, () => `if ${options(inner)}\nfi`],
      [deep && !at.inAtomic, () => `do ${options({ ...inner, inLoop: true })}${pick("", `\n:: ${exit()}`)}\nod`],
      [deep && has.atomic, () => `atomic { ${sequence({ ...inner, inAtomic: true })} }`],
      [deep && has.dStep, () => `d_step { ${head()}; ${marked(certain(1))}; ${free()} }`],
      [deep && has.unless, () => `{ ${sequence(inner)} } unless { ${pick(condition, statement)(inner)}; ${free()} }`],
      [deep && has.loops, () => counted(sequence({ ...inner, inLoop: true }))],
      [has.loops, select],
      [deep && has.loops && has.records && !below(2), () => `for (u in box) { ${free()} }`],
      [has.hidden, () => `d_step { for (k : 0 .. 1) { h[k] = ${value()} }; ${variable()} = h[b] }`],
      [deep && has.inline, () => inlined(sequence({ ...inner, isMoved: true }))],
      [deep && has.macros, () => defined(sequence({ ...inner, isMoved: true, inMacro: true }))],
      [deep && !below(4), () => `{ ${sequence(inner)} }`],
      [has.inline, () => pick(`swap(${variable()})`, `byte t${serial++} = ${value()}`)],
      [at.inLoop && has.jumps, () => "break"],
      [has.jumps && !at.isMoved && !below(2), () => "goto ?"],
      [has.run && at.mayRun, () => `_nr_pr < 4 -> ${pick("", "l = ")}run W(${value()})`],
    );
  };
  const labelled = (at, index) => {
    const text = String(statement(at));
    // SPIN refuses a label at the head of a block, unless it is on a loop.
    const mayLead = /^(do|for) /.test(text) || !below(at.inOption ? 2 : 12);
    if (!(has.jumps || has.labels) || below(3) || text.startsWith("byte") || (index === 0 && !mayLead)) return text;
    labels.push(`${has.labels ? pick("end", "end", "accept", "progress") : "L"}${serial++}`);
    return `${labels.at(-1)}: ${text}`;
  };
  const sequence = (at) => some(1, 3, (index) => labelled(at, index)).join(has.lines && !at.inMacro ? "\n" : "; ");
  const watched = [];
  const process = (head, name, mayRun) => {
    labels = [];
    const body = sequence({ depth: 2, mayRun });
    const text = below(3) ? body : `do :: ${free()}; ${body} od`;
    watched.push(...labels.map((label) => `${name}@${label}`));
    const priority = has.priorities ? ` priority ${1 + below(2)}` : "";
    const provided = has.provided && below(2) ? ` provided (${comparison(global())})` : "";
    const locals = `byte l, k;${has.buffered ? " chan own = [1] of { byte, bit };" : ""}`;
    const jumps = text.replaceAll("goto ?", () => (labels.length ? `goto ${pick(...labels)}` : "skip"));
    return `${head}${priority}${provided} {\n${locals}\n${jumps}\n}`;
  };

  const atom = () =>
    oneOf(
      [true, () => `(${comparison(global())})`],
      [true, () => `(${comparison(global())})`],
      [watched.length, () => pick(...watched)],
      [has.macros, () => `IS(${global()}, ${below(3)})`],
    );
  const formula = (depth) =>
    oneOf(
      [depth < 2, atom],
      [depth, () => `(${pick("[]", "<>", "!", "[]<>", "<>[]")} ${formula(depth - 1)})`],
      [depth, () => `(${formula(depth - 1)} ${pick("U", "W", "V", "->", "&&", "||", "<->")} ${formula(depth - 1)})`],
    );
  const claimed = () => {
    const names = ["S0", pick("S1", "S1", "end_1"), "accept_2"];
    const target = () => `goto ${pick(...names)}`;
    const block = () => `atomic { ${atom()} -> ${pick(`assert(${atom()})`, atom(), `${atom()}; ${target()}`)} }`;
    const option = () => pick(`${atom()} -> ${target()}`, atom(), block());
    const state = (name) => `${name}: do :: ${some(1, 2, option).join(" :: ")} :: ${pick("else", "true", atom())}`;
    return names.map((name) => `${state(name)} -> ${pick(target(), target(), "break")} od`);
  };
  const event = () => `q${pick("!", "?")}${below(2)}, ${below(2)}`;
  const processes = [
    has.run && process("proctype W(byte p)", "W", false),
    ...some(2, has.run ? 2 : 3, (at) => process(`active proctype P${at}()`, `P${at}`, true)),
  ];
  const parts = [
    "byte x, y, a[2]; bit b; short s;",
    has.buffered && `chan q = [${1 + below(2)}] of { byte, bit }; chan c[2] = [1] of { byte, byte };`,
    has.rendezvous && "chan r = [0] of { byte };",
    has.records && "typedef T { byte f = 1; bit g; bit e[2] }; T u, w[2]; unsigned narrow : 2;",
    has.records && "chan box = [2] of { T };",
    has.mtypes && "mtype = { red, green }; mtype = { blue }; mtype m = green; chan mail = [1] of { mtype, byte };",
    has.mtypes && "mtype:sizes = { small, big }; mtype:sizes size;",
    has.hidden && "hidden byte h[2];",
    has.macros && "#define TWO 2\n#define NEXT(n) ((n + 1) % (TWO + 1))\n#define IS(n, k) (n == k)",
    has.inline && "inline swap(z) { byte t; t = z; z = y; y = t }",
    ...definitions,
    ...processes,
    has.ltl && `ltl f { ${formula(2)} }`,
    has.never && !has.ltl && `never {\n${claimed().join(";\n")}\n}`,
    has.trace &&
      has.buffered &&
      `${pick("trace", "notrace")} { ${pick("", "end: ")}do :: ${event()}; ${event()} :: q!2, 0 -> break od }`,
  ];
  return `${parts.filter(Boolean).join("\n")}\n`;
}
