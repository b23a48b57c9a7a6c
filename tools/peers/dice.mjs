// Seeded choices for the generators of Promela.

/** @param {number} seed */
export function dice(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  const below = (count) => {
    state = (state + 0x6d2b79f5) | 0;
    let bits = Math.imul(state ^ (state >>> 15), state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) % count;
  };
  const pick = (...items) => items[below(items.length)];
  const some = (least, most, make) => Array.from({ length: least + below(most - least + 1) }, (_, at) => make(at));
  /** Runs one of the makers whose condition holds. */
  const oneOf = (...options) => pick(...options.filter(([isOn]) => isOn))[1]();
  /** Switches each feature on in one model of so many. */
  const switches = (odds) => Object.fromEntries(Object.entries(odds).map(([name, one]) => [name, below(one) === 0]));
  return { below, pick, some, oneOf, switches };
}
