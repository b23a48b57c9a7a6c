// Large Promela searches: memory beside SPIN's, how cost grows with size, and 30 million states in Chromium.
// The comparison with SPIN needs ../shared, whose tools/race_spin.py compares the times.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { check } from "../pkg/index.js";
import { closeBrowser, newPage, visit } from "../tools/browser.mjs";
import { inRoot, installChromium } from "../tools/setup.mjs";

const MODELS = inRoot("../shared/bench/promela");
const OPTIONS = { countStates: true, maxSeconds: 300, maxMegabytes: 3000 };

/** Four counters that wrap round, with `125_000 * size` states and four steps from each. */
const counters = (size) => `short at[4];
active [4] proctype Count() { do :: at[_pid] = (at[_pid] + 1) % (_pid == 0 -> ${size} : 50) od }`;

async function count(source) {
  const report = await check({ name: "m.pml", source, ...OPTIONS });
  assert.ok(report.complete, report.stopped?.message);
  return report;
}

async function againstSpin(figure) {
  for (const { file, states, pan_megabytes } of JSON.parse(readFileSync(`${MODELS}/expected.json`, "utf8"))) {
    const report = await count(readFileSync(`${MODELS}/${file}`, "utf8"));
    assert.equal(report.states, states);
    const spin = (pan_megabytes * 2 ** 20) / states;
    figure(`${file}: the store (SPIN: ${Math.round(spin)})`, report.storeBytes / states, "B a state", {
      atMost: spin / 2,
    });
  }
}

async function inChromium(figure) {
  await installChromium();
  try {
    const [{ page }, start] = [await newPage(), performance.now()];
    page.setDefaultTimeout(400_000);
    const report = await visit(page, { name: "m.pml", source: counters(240), options: OPTIONS });
    figure("Completed in Chromium", report.complete ? report.states : 0, "states", { atLeast: 30e6 });
    figure("  from opening the page", (performance.now() - start) / 1000, "s");
    figure("  in the store", report.storeBytes / 1e6, "MB");
  } finally {
    await closeBrowser();
  }
}

export default async function ({ figure, median }) {
  if (existsSync(MODELS)) await againstSpin(figure);
  const measure = async (size) => ({
    ...(await count(counters(size))),
    time: await median(() => count(counters(size)), 3),
  });
  const [small, large] = [await measure(16), await measure(160)];
  assert.equal(large.states, 10 * small.states);
  figure(`Four counters, ${large.states.toLocaleString("en")} states`, large.time, "ms");
  figure("Time for ten times the states", large.time / small.time, "times", { atMost: 13 });
  figure("Memory for ten times the states", large.storeBytes / small.storeBytes, "times", { atMost: 11 });
  await inChromium(figure);
}
