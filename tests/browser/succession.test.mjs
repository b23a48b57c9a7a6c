// One model after another: the old one can be had back, and nothing of it shows in the new one.
import assert from "node:assert/strict";
import { test } from "node:test";
import { click, fileTabs, fromFileMenu, gateOf, nameOf, pasteOver, shownFile, typeAtEnd } from "./hands.mjs";
import {
  afterCheck,
  blankPage,
  exported,
  lastReport,
  linkTo,
  openPage,
  pickOnCanvas,
  rootUrl,
  showView,
  sourceOf,
  verdictsOf,
  visit,
} from "./harness.mjs";
import { LIGHT } from "./models.mjs";

const HOMEWORK = {
  name: "homework3.smv",
  source: "MODULE main\nVAR n : 0..3;\nASSIGN init(n) := 0; next(n) := (n + 1) mod 4;\nSPEC AG n < 9\nSPEC AG n < 3\n",
  files: { "homework3.constraints": "never n = 7\n" },
};
const OTHER_SMV = "MODULE main\nVAR up : boolean;\nINIT !up\nTRANS next(up)\nINVARSPEC !up\nLTLSPEC F up\n";
const RACE = "byte seen;\nactive [2] proctype add() { seen++; assert(seen < 2) }\n";

const drafts = (page) =>
  page.evaluate(() =>
    Object.values(localStorage)
      .map((entry) => JSON.parse(entry).work)
      .map(({ name, source }) => [name, source])
      .sort(),
  );

test("a model pasted over another gets its own draft, and undo brings back the old one whole", async (t) => {
  const page = await openPage(t, { ...HOMEWORK, options: { maxStates: 77 } });
  await typeAtEnd(page, "-- mine");
  const mine = `${HOMEWORK.source}-- mine`;
  const pasted = await pasteOver(page, RACE);
  assert.deepEqual([pasted.diagnostics, await fileTabs(page)], [[], ["model.pml"]]);

  const back = await afterCheck(page, () => page.keyboard.press("ControlOrMeta+z"));
  assert.deepEqual([verdictsOf(back), await sourceOf(page)], [["holds", "fails", "holds"], mine]);
  assert.deepEqual(await fileTabs(page), ["homework3.smv", "homework3.constraints"]);
  await page.getByRole("button", { name: "Options (1)" }).waitFor();

  await pasteOver(page, OTHER_SMV, { deleteFirst: true });
  const kept = [
    ["homework3.smv", mine],
    ["model.pml", RACE],
    ["model.smv", OTHER_SMV],
  ];
  assert.deepEqual(await drafts(page), kept);
});

test("a tab that is reloaded has its own text, whatever a second tab did to their draft", async (t) => {
  const page = await openPage(t, LIGHT);
  await typeAtEnd(page, "-- first");
  const second = await blankPage(t, { context: page.context() });
  await visit(second);
  await typeAtEnd(second, " and second");
  await pasteOver(second, RACE);
  for (const [tab, text] of [
    [page, `${LIGHT.source}-- first`],
    [second, RACE],
  ]) {
    await tab.reload();
    await lastReport(tab);
    assert.equal(await sourceOf(tab), text);
  }
  assert.equal((await drafts(page)).length, 3);
});

test("an extra file can be renamed, and one that is removed comes back by Undo or from the history", async (t) => {
  const page = await openPage(t, { name: "m.pml", source: RACE, files: { "defs.h": "#define N 2" } });
  await click(page, "defs.h");
  await click(page, "Add, rename or remove a file");
  await page.getByLabel("This file").fill("sizes.h");
  await afterCheck(page, () => click(page, /^Rename/));
  async function remove() {
    await click(page, "Add, rename or remove a file");
    await afterCheck(page, () => click(page, "Remove sizes.h"));
    assert.deepEqual(await fileTabs(page), ["m.pml"]);
  }
  await remove();
  await afterCheck(page, () => click(page, "Undo"));
  await remove();
  await page.reload();
  await lastReport(page);
  await fromFileMenu(page, "Earlier versions…");
  await afterCheck(page, () => click(page, "Restore"));
  await click(page, "sizes.h");
  assert.equal(await page.locator(".cm-content").textContent(), "#define N 2");
});

test("text that a held Backspace took is in the history after a reload", async (t) => {
  const page = await openPage(t, LIGHT);
  const remark = "-- a remark that took some thought";
  await typeAtEnd(page, remark);
  for (const _ of remark) await page.keyboard.press("Backspace", { delay: 15 });
  await page.reload();
  await lastReport(page);
  assert.equal(await sourceOf(page), LIGHT.source);
  await fromFileMenu(page, "Earlier versions…");
  await afterCheck(page, () => click(page, "Restore"));
  assert.equal(await sourceOf(page), LIGHT.source + remark);
});

test("a run, its watches, a measure and the selection stay behind with their model", async (t) => {
  const page = await openPage(t, HOMEWORK);
  await click(page, /AG n < 3/);
  await showView(page, "Search");
  await click(page, "Sweep-line");
  await page.getByLabel("Progress").pressSequentially("n\n");
  await showView(page, "Trace");
  await page.keyboard.press("Shift+R");
  await page.getByText("Step 100 of 100").waitFor();
  await click(page, "Variables");
  await page.getByLabel("Watch").pressSequentially("n + 1\n");
  await page.getByRole("button", { name: "Stop watching n + 1" }).waitFor();
  await page.keyboard.press("Escape");

  await pasteOver(page, OTHER_SMV);
  assert.match(await page.locator(".verdict.selected .verdict-row").textContent(), /!up.*fails/);
  await page.getByText("Step 0 of 1", { exact: true }).waitFor();
  await click(page, "Variables");
  assert.equal(await page.getByRole("button", { name: /Stop watching/ }).count(), 0);
  await showView(page, "Search");
  await click(page, "Sweep-line");
  assert.equal(await page.getByLabel("Progress").inputValue(), "");
});

test("after an edit, a view is dimmed until it has caught up", async (t) => {
  const page = await blankPage(t);
  const gate = await gateOf(page);
  await visit(page, { ...HOMEWORK, view: "nayo" });
  await page.getByText("Goals never reached").waitFor();
  await gate.hold("nayo");
  await page.locator(".cm-content").click();
  await afterCheck(page, () => page.keyboard.press("End").then(() => page.keyboard.type(" ")));
  await page.waitForFunction(
    (stage) => getComputedStyle(stage, "::after").opacity > 0.5,
    await page.locator(".stage").elementHandle(),
  );
  await gate.release();
  await page.locator(".stage:not(.behind)").getByText("Goals never reached").waitFor();
});

test("a link keeps the subformula, the chart, the watches and the file on show, even while a check runs", async (t) => {
  const share = async (page) => {
    await click(page, "Share");
    return page.getByRole("textbox", { name: "Link" }).inputValue();
  };
  const page = await openPage(t, HOMEWORK);
  await click(page, "Step through");
  await click(page, "Variables");
  await page.getByLabel("Watch").pressSequentially("n + 1\n");
  await page.keyboard.press("Escape");
  await page.locator(".formula").getByRole("button", { name: "n < 3" }).click();
  await showView(page, "Trace", "Charts");
  await click(page, "Histogram");
  await click(page, "homework3.constraints");

  const between = await blankPage(t);
  await gateOf(between, "check");
  await between.goto(await share(page));
  await between.getByRole("button", { name: "Histogram", pressed: true }).waitFor();

  const last = await blankPage(t);
  await visit(last, { url: await share(between) });
  await last.getByRole("button", { name: "Histogram", pressed: true }).waitFor();
  assert.equal(await last.locator(".formula .chosen").textContent(), "n < 3");
  assert.equal(await shownFile(last), "homework3.constraints");
  await showView(last, "Trace", "Steps");
  await click(last, "Variables");
  await last.getByRole("button", { name: "Stop watching n + 1" }).waitFor();
});

test("an address that names nothing says so until something else is opened, and so does a Latin-1 file", async (t) => {
  const page = await blankPage(t);
  await visit(page, { url: await rootUrl(), example: "nothing.smv" });
  await page.getByRole("alert").getByText("No example is named nothing.smv").waitFor();
  await page.evaluate((hash) => (location.hash = hash), linkTo(LIGHT).slice(0, -9));
  await page.getByText("This link is damaged").waitFor();
  await click(page, "Examples");
  await afterCheck(page, () => click(page, / two-locks\.pnml$/));
  assert.deepEqual([await nameOf(page), await page.getByText("This link is damaged").count()], ["two-locks.pnml", 0]);

  const [picker] = await Promise.all([page.waitForEvent("filechooser"), fromFileMenu(page, "Open…")]);
  const buffer = Buffer.from(`${LIGHT.source}-- café`, "latin1");
  await picker.setFiles({ name: "old.kripke", mimeType: "text/plain", buffer });
  await page.getByText(/old\.kripke is not UTF-8.*line 5/).waitFor();
});

test("Repair's ranking, a pasted trace and the graph's labels stay behind with their model", async (t) => {
  const page = await openPage(t, { ...HOMEWORK, source: `${HOMEWORK.source}VAR odd : boolean;`, files: {} });
  await click(page, "Labels");
  await page.getByRole("checkbox", { name: "odd" }).uncheck();
  await page.keyboard.press("Escape");
  await showView(page, "Repair");
  await click(page, "Updates");
  await click(page, "Ranking and edits");
  await click(page, "Fewest edits");
  const keeping = page.getByLabel("Keep the properties that hold");
  await keeping.uncheck();
  await page.keyboard.press("Escape");
  await click(page, "Traces");
  await click(page, "Paste a NuSMV trace…");
  await page.keyboard.insertText("-> State: 1.1 <-\n  n = 2\n  odd = TRUE\n");
  await click(page, "Update this trace");
  const refusal = page.getByText("State 1.1 of the trace is not an initial state");
  await refusal.waitFor();

  await pasteOver(page, OTHER_SMV);
  await click(page, "Updates");
  await page.locator(".repair-choice").first().waitFor();
  assert.equal(await refusal.count(), 0);
  await click(page, "Ranking and edits");
  await page.getByRole("button", { name: "Deepest edits", pressed: true }).waitFor();
  assert.ok(await keeping.isChecked());
  await page.keyboard.press("Escape");
  await showView(page, "Graph");
  await page.locator(".graph").getByText("2 states").waitFor();
  await pickOnCanvas(page, /up/);
  assert.match(await exported(page, "SVG picture"), />up</);
});
