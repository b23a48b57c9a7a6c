// Only the user moves the caret, the scroll, the file tab or the selection.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { inRoot } from "../../tools/setup.mjs";
import { click, fromFileMenu, gateOf, nameOf, pasteOver, shownFile } from "./hands.mjs";
import {
  afterCheck,
  blankPage,
  lastReport,
  linkTo,
  openPage,
  rootUrl,
  showView,
  sourceOf,
  verdictsOf,
  visit,
} from "./harness.mjs";
import { ENDLESS, LIGHT } from "./models.mjs";

test("Enter gives a new line until the user moves into the list, and typed SMV is offered its language", async (t) => {
  const page = await openPage(t, { name: "m.kripke", source: "" });
  await page.locator(".cm-content").click();
  await page.keyboard.type("MODULE main\n");
  await afterCheck(page, () => click(page, "Read as SMV"));
  assert.equal(await nameOf(page), "m.smv");
  await page.keyboard.type("VAR st : {on, only};\nINIT st = o");
  await page.keyboard.press("Control+Space");
  await page.getByRole("option", { name: "only" }).waitFor();
  await page.keyboard.type("n\nINVARS");
  await page.getByRole("option", { name: "INVARSPEC" }).waitFor();
  // The list ignores keys for a moment after it opens.
  while ((await page.getByRole("option", { selected: true, name: "INVARSPEC" }).count()) === 0) {
    await page.waitForTimeout(100);
    await page.keyboard.press("ArrowDown");
  }
  await page.keyboard.press("Enter");
  assert.equal(await sourceOf(page), "MODULE main\nVAR st : {on, only};\nINIT st = on\nINVARSPEC");
});

test("a patch that arrives while the user types moves neither the file tab nor the scroll", async (t) => {
  const page = await blankPage(t);
  const gate = await gateOf(page);
  const race = `byte count, done;
active [2] proctype Add() {
  byte mine;
  mine = count;
  count = mine + 1;
  done++
}
ltl both_count { [] (done == 2 -> count == 2) }`;
  const source = `#include "defs.h"\n${race}\n${"\n".repeat(150)}`;
  await visit(page, { name: "m.pml", source, files: { "defs.h": "" }, options: { maxSeconds: 50 }, view: "repair" });
  await page.getByRole("button", { name: "Apply" }).first().waitFor();

  async function typeAcrossPatch() {
    await gate.hold("patch");
    await page.locator(".cm-content").press("ControlOrMeta+End");
    await afterCheck(page, () => page.keyboard.type("// a"));
    const scroll = () => page.locator(".cm-scroller").evaluate((box) => box.scrollTop);
    const before = await scroll();
    await gate.release();
    await page.getByRole("button", { name: "Apply" }).first().waitFor();
    assert.equal(await scroll(), before);
    await afterCheck(page, () => page.keyboard.type("b"));
    return before;
  }
  await click(page, "defs.h");
  await typeAcrossPatch();
  assert.deepEqual([await shownFile(page), await sourceOf(page)], ["defs.h", source]);
  assert.equal(await page.locator(".cm-content").textContent(), "// ab");
  await click(page, "m.pml");
  assert.ok((await typeAcrossPatch()) > 1000);
  assert.equal(await sourceOf(page), `${source}// ab`);
});

test("the bug hunt's run stays on show when the check behind it ends", async (t) => {
  const page = await blankPage(t);
  const gate = await gateOf(page, "check");
  const source = ENDLESS.source.replace("a + b + c >= 0", "a < 40");
  const work = { ...ENDLESS, source, options: { maxStates: 200, search: "bfs" }, view: "nayo" };
  await page.goto(`${await rootUrl()}#${linkTo(work)}`);
  await click(page, "Bug hunt");
  await click(page, "Step through");
  const position = page.locator(".trace-position:visible");
  await position.getByText(/^Step 0 of [1-9]/).waitFor();
  const [length] = (await position.textContent()).match(/\d+$/);
  await page.keyboard.press("ArrowRight");
  await position.getByText(`Step 1 of ${length}`).waitFor();
  await gate.release();
  assert.equal((await lastReport(page)).stopped.reason, "states");
  await page.keyboard.press("ArrowRight");
  await position.getByText(`Step 2 of ${length}`).waitFor();
});

test("typing while the engine is slow to start does not start it again", async (t) => {
  const page = await blankPage(t);
  await page.clock.install();
  await page.addInitScript(() => {
    const started = new Promise((done) => (window.letStart = done));
    window.workers = 0;
    window.Worker = class extends Worker {
      number = ++window.workers;
      postMessage = (order) => started.then(() => super.postMessage(order));
    };
  });
  await page.goto(await rootUrl());
  await page.locator(".cm-content").press("Space");
  await page.clock.runFor(5000);
  assert.equal(await page.evaluate(() => window.workers), 1);
  const report = await afterCheck(page, () => page.evaluate(() => window.letStart()));
  assert.ok(verdictsOf(report).includes("fails"));
});

test("after New and Add file, the keys go to the text", async (t) => {
  const page = await openPage(t, LIGHT);
  await fromFileMenu(page, "New…");
  await afterCheck(page, () => click(page, /^Promela/));
  await page.keyboard.type("// mine\n");
  assert.match(await sourceOf(page), /^\/\/ mine\nbyte/);
  await click(page, "Add, rename or remove a file");
  await page.getByLabel("New file").pressSequentially("defs.h\n");
  await page.keyboard.type("// too");
  assert.deepEqual(await page.locator(".cm-line").allTextContents(), ["// too"]);
});

test("each language's new model loads and passes", async (t) => {
  const page = await openPage(t, LIGHT);
  for (let card = 0; card < 7; card++) {
    await fromFileMenu(page, "New…");
    const report = await afterCheck(page, () => page.locator(".choice").nth(card).click());
    assert.deepEqual(report.diagnostics, [], await nameOf(page));
    assert.deepEqual([...new Set(report.properties.map(({ verdict }) => verdict))], ["holds"], await nameOf(page));
  }
});

test("the tutorial, key by key", async (t) => {
  const tutorial = readFileSync(inRoot("docs/tutorial.md"), "utf8");
  const blocks = (language) =>
    [...tutorial.matchAll(new RegExp(`\`\`\`${language}\n([^]*?)\`\`\``, "g"))].map((m) => m[1]);
  const [[light], [race], [lightFix, raceFix]] = ["smv", "pml", "diff"].map(blocks);
  const page = await openPage(t);
  const badges = () =>
    page.locator(".line-verdict").evaluateAll((all) => all.map((one) => one.className.split("-").at(-1)));

  /** Goes down the patches by their Apply buttons, undoing each, until one makes the tutorial's change. */
  async function applyPatch(source, diff) {
    const side = (sign) => diff.replace(new RegExp(`^[^${sign}].*\n`, "gm"), "").replace(/^./gm, "");
    const wanted = source.replace(side("-"), side("+"));
    for (let rank = 0; ; rank++) {
      await page.locator(".repair .card").first().waitFor();
      await page.locator(".repair .progress:visible").first().waitFor({ state: "hidden" });
      await page.locator(".stage:not(.behind)").waitFor();
      const card = page.locator(".repair .card:visible").nth(rank);
      await card.click({ position: { x: 30, y: 16 } });
      await afterCheck(page, () => card.getByRole("button", { name: "Apply" }).click());
      if ((await sourceOf(page)) === wanted) return;
      await afterCheck(page, () => page.keyboard.press("ControlOrMeta+z"));
    }
  }

  await pasteOver(page, light);
  assert.deepEqual(await badges(), ["caveat", "fails"]);

  await click(page, /AF light = green/);
  await page.locator(".legend", { hasText: "Counterexample" }).waitFor();
  await showView(page, "Trace");
  await page.getByText(/^Step 0 of/).waitFor();
  await page.keyboard.press("ArrowRight");
  await page.getByText(/^Step 1 of/).waitFor();
  await page.locator(".cm-line .marked.tone-accent").first().waitFor();

  await click(page, /AX light != red/);
  await page.locator(".verdict.selected .note", { hasText: "light = green" }).waitFor();
  await showView(page, "Graph");
  await page.locator(".formula").getByRole("button", { name: "light = green" }).click();
  await page.getByText("True in 0 states", { exact: true }).waitFor();

  await click(page, /AF light = green/);
  await page.locator(".verdicts").getByRole("button", { name: "Repair" }).click();
  await applyPatch(light, lightFix);
  assert.deepEqual(await badges(), ["holds", "holds"]);
  await afterCheck(page, () => page.keyboard.press("ControlOrMeta+z"));
  assert.equal(await sourceOf(page), light);

  await pasteOver(page, race);
  assert.match(await page.locator(".verdict.selected .verdict-row").textContent(), /both_count.*fails/);
  await click(page, "Step through");
  await page.getByText(/^Step 0 of [4-9]/).waitFor();
  await page.keyboard.press("End");
  await page.getByText(/^Step ([4-9]) of \1/).waitFor();
  await showView(page, "Trace", "Charts");
  await page.locator(".charts").getByRole("button", { name: "Show as text" }).click();
  assert.match(await page.locator(".charts .surface-text").textContent(), /mine = count.*mine = count.*count = mine/s);
  await showView(page, "Repair");
  await applyPatch(race, raceFix);

  const mended = await sourceOf(page);
  await page.reload();
  await lastReport(page);
  assert.equal(await sourceOf(page), mended);
});
