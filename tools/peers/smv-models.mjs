// Random small SMV models that use the whole language. A seed always gives the same text.
// Most are legal. A few run into a division by zero, a range or an incomplete case, on purpose.

const SYMBOLS = ["red", "green", "blue", "off"];

export function randomModel(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1) | 1;
  const below = (count) => {
    for (const shift of [13, -17, 5]) state ^= shift > 0 ? state << shift : state >>> -shift;
    return (state >>> 8) % count;
  };
  const chance = (percent) => below(100) < percent;
  const pick = (list) => list[below(list.length)];
  const some = (least, most, make) => Array.from({ length: least + below(most - least + 1) }, (_, at) => make(at));
  const oneOf = (...makers) => pick(makers)();
  const isRisky = chance(15);

  function randomType() {
    const listed = (kind, values) => ({ kind, values, text: `{${values.join(", ")}}` });
    const [low, size, bits, signed] = [below(4) - 2, 2 + below(chance(15) ? 20 : 4), 1 + below(3), chance(40)];
    return oneOf(
      () => ({ kind: "bool", values: ["TRUE", "FALSE"], text: "boolean" }),
      () => ({ kind: "bool", values: ["TRUE", "FALSE"], text: "boolean" }),
      () => ({ kind: "int", values: some(size, size, (at) => low + at), text: `${low}..${low + size - 1}` }),
      () => ({ kind: "int", values: some(size, size, (at) => at), text: `0..${size - 1}` }),
      () => listed("int", [low, low + 2, low + 70]),
      () => listed("symbol", SYMBOLS.slice(below(3))),
      () => listed("mixed", [below(2), pick(SYMBOLS), 2]),
      () => ({ kind: "word", bits, signed, text: `${signed ? "signed" : "unsigned"} word[${bits}]` }),
    );
  }

  // A scope is a list of {name, type}: what an expression may read.
  const named = (scope, test, otherwise) => {
    const found = scope.filter(({ type }) => test(type));
    return found.length > 0 && chance(85) ? pick(found).name : otherwise();
  };
  const cases = (scope, depth, value) => {
    const arms = some(1, 3, () => `${bool(scope, depth - 1)} : ${value()};`);
    return `case ${arms.join(" ")} ${isRisky && chance(20) ? "" : `TRUE : ${value()};`} esac`;
  };
  const either = (scope, depth, value) =>
    chance(50) ? cases(scope, depth, value) : `(${bool(scope, depth - 1)} ? ${value()} : ${value()})`;

  function int(scope, depth) {
    const inner = () => int(scope, depth - 1);
    if (depth <= 0)
      return named(
        scope,
        (type) => type.kind === "int",
        () => `${below(6) - 1}`,
      );
    const divisor = () => (isRisky && chance(40) ? inner() : pick([2, 3, -2]));
    return oneOf(
      inner,
      () => `(${inner()} ${pick(["+", "-", "*"])} ${inner()} ${pick(["+", "-"])} ${inner()})`,
      () => `(${inner()} ${pick(["/", "mod"])} ${divisor()})`,
      () =>
        oneOf(
          () => `abs(${inner()})`,
          () => `-(${inner()})`,
          () => `${pick(["min", "max"])}(${inner()}, ${inner()})`,
        ),
      () => `count(${some(1, 3, () => bool(scope, depth - 1)).join(", ")})`,
      () => `toint(${chance(50) ? bool(scope, depth - 1) : word(scope, depth - 1, 1 + below(3), chance(50))})`,
      () => `table[${isRisky && chance(40) ? inner() : `abs(${inner()}) mod 3`}]`,
      () => either(scope, depth, inner),
    );
  }

  function word(scope, depth, bits, signed) {
    const inner = (width = bits, sign = signed) => word(scope, depth - 1, width, sign);
    const literal = (value) => `0${signed ? "s" : "u"}b${bits}_${value.toString(2)}`;
    const cast = (text) => (signed ? `signed(${text})` : text);
    const isSame = (type) => type.kind === "word" && type.bits === bits && type.signed === signed;
    if (depth <= 0) return named(scope, isSame, () => literal(below(1 << bits)));
    return oneOf(
      inner,
      () => `(${inner()} ${pick(["+", "-", "*", "&", "|", "xor", "xnor", "->", "<->"])} ${inner()})`,
      () => `(${inner()} ${pick(["/", "mod"])} ${isRisky ? inner() : `(${inner()} | ${literal(1)})`})`,
      () => `(${inner()} ${pick(["<<", ">>"])} ${chance(50) ? below(bits + 1) : inner(isRisky ? 2 : 1, false)})`,
      () => `${pick(["!", "-"])}(${inner()})`,
      () => `resize(${inner(1 + below(4))}, ${bits})`,
      () => (signed ? `signed(${inner(bits, false)})` : `unsigned(${inner(bits, true)})`),
      () => cast(`(${inner(bits + 1, chance(50))})[${pick([`${bits}:1`, `${bits - 1}:0`])}]`),
      () => cast(bits > 1 ? `(${inner(1, chance(50))} :: ${inner(bits - 1, chance(50))})` : `word1(${bool(scope, 0)})`),
      () => (bits > 1 ? `extend(${inner(bits - 1)}, 1)` : either(scope, depth, inner)),
    );
  }

  function bool(scope, depth) {
    const inner = () => bool(scope, depth - 1);
    const { name, type } = scope.length > 0 ? pick(scope) : { name: "TRUE", type: { kind: "bool" } };
    const compare = () => pick(["=", "=", "!=", "<", "<=", ">", ">="]);
    if (depth <= 0 || chance(20)) {
      if (type.kind === "bool") return chance(30) ? `!${name}` : name;
      if (type.kind === "word") return `(${name} ${compare()} ${word(scope, depth, type.bits, type.signed)})`;
      if (chance(20)) return `(${name} in ${value(scope, 0, type, true)})`;
      if (type.kind === "mixed" && chance(30)) return `(${name} ${pick([`= ${int(scope, 0)}`, "in 1..4"])})`;
      return `(${name} ${type.kind === "int" ? compare() : pick(["=", "!="])} ${value(scope, 0, type, false)})`;
    }
    return oneOf(
      () => `(${inner()} & ${inner()})`,
      () => `(${inner()} | ${inner()})`,
      () => `(${inner()} ${connective()} ${inner()} ${connective()} ${inner()})`,
      () => `!(${inner()})`,
      () => `(${int(scope, depth - 1)} ${compare()} ${int(scope, depth - 1)})`,
      () =>
        chance(50) ? either(scope, depth, inner) : `(${pick(["0..2", "{0, 2}", "1"])} in {${int(scope, 0)}, 0, 1})`,
    );
  }
  const connective = () => pick(["&", "&", "|", "|", "->", "->", "<->", "xor", "xnor"]);

  /** Something that a variable of this type may be assigned. */
  function value(scope, depth, type, mayChoose) {
    if (type.kind === "word") return word(scope, depth, type.bits, type.signed);
    if (depth > 0 && chance(55)) return either(scope, depth, () => value(scope, depth - 1, type, mayChoose));
    const single = () => value(scope, 0, type, false);
    const [low, size, isRange] = [type.values[0], type.values.length, type.text.includes("..")];
    if (mayChoose && chance(35)) {
      if (isRange && chance(30)) return `${low + below(2)}..${low + size - 1}`;
      return chance(70) ? `{${some(2, 3, single).join(", ")}}` : `(${single()} union ${single()})`;
    }
    if (type.kind === "bool" && chance(70)) return bool(scope, depth);
    if (type.kind === "int" && isRisky && chance(20)) return int(scope, 1);
    if (isRange && chance(50)) return `(abs(${int(scope, Math.min(depth, 1))} + 1) mod ${size} + ${low})`;
    return chance(50)
      ? `${pick(type.values)}`
      : named(
          scope,
          (other) => other.text === type.text,
          () => `${pick(type.values)}`,
        );
  }

  function temporal(scope, depth, isCtl) {
    const inner = () => temporal(scope, depth - 1, isCtl);
    if (depth <= 0) return bool(scope, below(2));
    const [low, quantifier] = [below(3), pick(["A", "E"])];
    const bounds = isCtl ? `${low}..${low + below(3)}` : `[${low}, ${low + below(3)}]`;
    const unary = () => `${isCtl ? quantifier + pick([..."XFG"]) : pick([..."XFGFGFGYZOH"])} ${inner()}`;
    return oneOf(
      unary,
      unary,
      unary,
      () => `!(${inner()})`,
      () => `(${inner()} ${connective()} ${inner()})`,
      () => (isCtl ? `${quantifier} [${inner()} U ${inner()}]` : `(${inner()} ${pick([..."UUVST"])} ${inner()})`),
      () => {
        if (chance(70)) return `${isCtl ? `${quantifier}B${pick([..."FG"])}` : pick([..."FGOH"])} ${bounds} ${inner()}`;
        return isCtl
          ? `${quantifier} [${inner()} BU ${bounds} ${inner()}]`
          : `(${inner()} ${pick([..."US"])} ${bounds} ${inner()})`;
      },
    );
  }

  const next = (scope) => scope.map(({ name, type }) => ({ name: `next(${name})`, type }));
  const lines = ["MODULE main", `CONSTANTS ${SYMBOLS.join(", ")};`, "DEFINE table := [2, 0, 1];"];
  const declare = (keyword, name) => {
    const type = randomType();
    lines.push(`${keyword} ${name} : ${type.text};`);
    return { name, type };
  };
  const own = some(1, 3, (at) => declare("VAR", `v${at}`));
  if (chance(25)) {
    const type = { kind: "int", values: [0, 1, 2], text: "0..2" };
    lines.push(`VAR row : array 1..2 of ${type.text};`);
    own.push({ name: "row[1]", type }, { name: "row[2]", type });
  }
  const frozen = chance(15) ? [declare("FROZENVAR", "frozen")] : [];
  const inputs = chance(35) ? some(1, 3, (at) => declare("IVAR", `i${at}`)) : [];
  const states = [...own, ...frozen];
  if (own.at(-1).name === "row[2]") states.push({ name: `row[1 + toint(${bool(own, 0)})]`, type: own.at(-1).type });
  lines.push(`DEFINE flag := ${bool(states, 2)};`);
  states.push({ name: "flag", type: { kind: "bool" } });

  // The first variable may be shared with processes, so it is never assigned for every state.
  for (const [at, { name, type }] of own.entries()) {
    const earlier = own.slice(0, at);
    if (at > 0 && chance(12)) {
      lines.push(`ASSIGN ${name} := ${value(earlier, 2, type, true)};`);
      continue;
    }
    if (chance(75)) lines.push(`ASSIGN init(${name}) := ${value(earlier, below(2), type, true)};`);
    const scope = [...states, ...inputs, ...(chance(25) ? next(earlier) : [])];
    if (chance(70)) lines.push(`ASSIGN next(${name}) := ${value(scope, 2, type, true)};`);
  }

  const [modules, steps] = [[], [...inputs]];
  for (const at of chance(40) ? some(1, 2, (at) => at) : []) {
    const [isProcess, type] = [chance(75), randomType()];
    const scope = [
      { name: "shared", type: own[0].type },
      { name: "local", type },
    ];
    lines.push(`VAR p${at} : ${isProcess ? "process " : ""}part${at}(${own[0].name});`);
    modules.push(`MODULE part${at}(shared)`, "DEFINE table := [1, 1, 0];", `VAR local : ${type.text};`);
    modules.push(`ASSIGN init(local) := ${value([], 0, type, true)};`);
    if (chance(85)) modules.push(`next(local) := ${value(scope, 2, type, true)};`);
    if (isProcess && chance(60)) modules.push(`next(shared) := ${value(scope, 2, own[0].type, true)};`);
    if (isProcess && chance(50)) modules.push(`FAIRNESS running${chance(20) ? ` & ${bool(scope, 0)}` : ""}`);
    if (isProcess) steps.push({ name: `p${at}.running`, type: { kind: "bool" } });
    states.push({ name: `p${at}.local`, type });
  }

  const whole = [...states, ...steps, ...next(states)];
  const move = () => {
    const effects = own
      .filter(() => chance(60))
      .map(({ name, type }) => `next(${name}) = ${value(states, 1, type, false)}`);
    return `(${[bool([...states, ...steps], 0), ...effects].join(" & ")})`;
  };
  if (chance(15)) lines.push(`INIT ${bool(states, 1)}`);
  if (chance(12)) lines.push(`INVAR ${bool(states, 1)} | ${bool(states, 1)}`);
  if (chance(20)) lines.push(`TRANS ${bool(whole, 2)} | ${bool(whole, 1)}`);
  if (chance(20)) lines.push(`TRANS ${some(2, 5, move).join(" | ")}`);
  if (chance(30)) lines.push(...some(1, 2, () => `JUSTICE ${bool([...states, ...steps], below(2))}`));
  if (chance(10) && steps.length === 0) lines.push(`COMPASSION (${bool(states, 0)}, ${bool(states, 0)})`);
  lines.push(...some(2, 3, () => `SPEC ${temporal(states, 1 + below(3), true)}`));
  lines.push(...some(2, 3, () => `LTLSPEC ${temporal(chance(35) ? whole : states, 1 + below(3), false)}`));
  lines.push(...some(1, 2, () => `INVARSPEC ${bool(chance(40) ? whole : states, 1)} | ${bool(states, 1)}`));
  if (chance(30))
    lines.push(`COMPUTE ${pick(["MIN", "MAX"])} [${bool(states, 0)}, ${temporal(states, below(2), true)}]`);
  return `${[...lines, ...modules].join("\n")}\n`;
}
