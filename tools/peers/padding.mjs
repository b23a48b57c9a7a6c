// Makes a small Promela model large, so that checking it takes the methods of a long search.
import { dice } from "./dice.mjs";

/**
 * Adds processes that touch nothing of the model's own, and multiply its states by about `factor`.
 * @param {string} source
 * @param {number} factor
 * @param {number} seed
 */
export function padded(source, factor, seed) {
  const { pick } = dice(seed);
  const part = (share) => Math.min(30_000, Math.max(2, Math.ceil(factor / share)));
  const reader = "active proctype PadReader() { end: pad < 0 }";
  const padding = pick(
    // No reduction takes this away, since another process reads the counter.
    `active proctype Pad() { end: do :: d_step { pad < ${part(1)} -> pad++ } od }\n${reader}`,
    `active proctype Pad() { end: do :: d_step { pad < ${part(1)} -> pad++ } od }\n${reader}`,
    // This one never lets the run end, and makes every fair loop long.
    `active proctype Pad() { do :: pad = (pad + 1) % ${part(1)} od }\n${reader}`,
    // This one spreads its states over few layers.
    `active proctype Pad() { end: do :: d_step { pad < ${part(2)} -> pad = 2 * pad + 1 }
      :: d_step { pad < ${part(2)} -> pad = 2 * pad + 2 } od }\n${reader}`,
    // The reduced search that starts again is small.
    `active proctype Pad() { do :: pad < ${part(2)} -> pad++ :: else -> break od }`,
  );
  return `${source}int pad;\n${padding}\n`;
}
