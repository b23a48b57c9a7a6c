// The Graph view: what it claims, how it copes with size, and editing on its canvas.
import assert from "node:assert/strict";
import { test } from "node:test";
import { click } from "./hands.mjs";
import { afterCheck, exported, openPage, pickOnCanvas, sourceOf, verdictsOf } from "./harness.mjs";
import { ENDLESS, LIGHT } from "./models.mjs";

const counter = (size, property) => ({
  name: "counter.smv",
  source: `MODULE main\nVAR n : 0..${size - 1};\nASSIGN init(n) := 0; next(n) := (n + 1) mod ${size};\n${property}\n`,
});

/** The texts of the exported picture, each with its place, once `wanted` is among them. */
async function textsOf(page, wanted) {
  for (;;) {
    const picture = await exported(page, "SVG picture");
    const found = [...picture.matchAll(/<text x="([^"]*)" y="([^"]*)"[^>]*>([^<]*)</g)];
    const texts = found.map(([, x, y, words]) => ({ x: Number(x), y: Number(y), words }));
    if (texts.some(({ words }) => words === wanted)) return texts;
  }
}

/** Where on the screen a state is, found by its tooltip under the keyboard. */
async function screenPlace(page, name) {
  await pickOnCanvas(page, new RegExp(`^${name}(?! →)`));
  const port = await page.locator(".surface-port:visible").boundingBox();
  const tip = await page.locator(".tooltip:visible").boundingBox();
  await page.keyboard.press("Escape");
  // The tooltip hangs 12 pixels right of the state's middle, and 16 under its foot.
  return { x: tip.x - 12, y: tip.y - 16 - 12, port };
}

async function drag(page, from, to) {
  await page.mouse.move(from.x, from.y);
  await page.mouse.down();
  await page.mouse.move(to.x, to.y, { steps: 4 });
  await page.mouse.up();
}

test("a long chain is folded around the failure, and unfolds into rows that can be read", async (t) => {
  const page = await openPage(t, counter(300, "INVARSPEC n < 200"));
  const folded = await textsOf(page, "n = 200");
  assert.ok(folded.length < 40 && folded.some(({ words }) => words === "194 states"));
  await pickOnCanvas(page, /A chain of 194 states/);
  const texts = await textsOf(page, "n = 100");
  const span = (axis) => Math.max(...texts.map((text) => text[axis])) - Math.min(...texts.map((text) => text[axis]));
  assert.ok(span("x") < 2 * span("y") && span("y") < 2 * span("x"), `${span("x")} by ${span("y")}`);
});

test("the legend counts the states that are not drawn, and All is offered only where it can be had", async (t) => {
  const source =
    "MODULE main\nVAR n : 0..49; on : boolean;\nASSIGN init(n) := 0; next(n) := (n + 1) mod 50;\nSPEC EF on\n";
  const page = await openPage(t, { name: "m.smv", source });
  await page.getByText(/^\d\d of 100 states/).waitFor();
  await page.locator(".formula").getByRole("button", { name: "on" }).click();
  await page.getByText("True in 50 states").waitFor();
  await click(page, "All");
  await page.locator(".graph").getByText("100 states", { exact: true }).waitFor();

  const early = await openPage(t, counter(1000, "INVARSPEC n < 30"));
  await early.getByText("Counterexample: 20 of its 31 states").waitFor();
  assert.equal(await early.getByRole("button", { name: "All" }).count(), 0);
});

test("exploring far from a counterexample keeps it in the picture", async (t) => {
  const source = ENDLESS.source.replace("int", "byte").replace("a + b + c >= 0", "a < 3");
  const page = await openPage(t, { ...ENDLESS, source });
  const size = page.locator(".graph > .toolbar > .muted");
  await page.locator(".legend", { hasText: /^Counterexample$/ }).waitFor();
  await click(page, "Show as text");
  const onRun = page.locator(".surface-text tr", { hasText: "of the run" });
  const length = await onRun.count();
  for (let step = 0; step < 8; step++) {
    const before = await page.locator(".surface-text tbody").textContent();
    await page.locator(".surface-text tr", { hasText: "others" }).last().getByRole("button").click();
    while ((await page.locator(".surface-text tbody").textContent()) === before) await page.waitForTimeout(30);
  }
  await size.getByText("60 of the states").waitFor();
  assert.deepEqual([length > 0, await onRun.count()], [true, length]);
});

test("Peterson's states are brief until zoomed, and stand on a grid of the two processes", async (t) => {
  const page = await openPage(t, { example: "peterson.pml" });
  await page.getByText("Showing user[0] and user[1]. Zoom in for more.").waitFor();
  await click(page, "Zoom in");
  await click(page, "Zoom in");
  await page.getByText("Zoom in for more").waitFor({ state: "hidden" });
  await click(page, "Grid");
  const texts = await textsOf(page, "critical");
  const states = texts.filter(({ words }) => words.startsWith("turn"));
  const [row, column] = texts.filter(({ words }) => words === "critical");
  const inRow = states.filter(({ y }) => Math.abs(y - row.y) < 10);
  const inColumn = states.filter(({ x }) => Math.abs(x - column.x) < 10);
  // Mutual exclusion is the empty cell where the two meet.
  assert.deepEqual([states.length, inRow.length, inColumn.length], [38, 3, 3]);
  assert.ok(!inRow.some((state) => inColumn.includes(state)));
});

test("a Kripke structure is edited on the canvas, and each change is one undo", async (t) => {
  const page = await openPage(t, LIGHT);
  const sets = async () => (await sourceOf(page)).split("\n").slice(0, 2).join(" ");
  await textsOf(page, "stuck");
  await click(page, "Edit");
  await page.getByText("Drag from a state").waitFor();
  const stuck = await screenPlace(page, "stuck");
  const on = await screenPlace(page, "on");
  await afterCheck(page, () => drag(page, stuck, on));
  assert.equal(await sets(), "S = {off, on:lit, stuck} R = {off:on;stuck, on:off, stuck:stuck;on}");

  await afterCheck(page, () => page.mouse.dblclick(on.port.x + 60, on.port.y + 40));
  await page.locator(".graph-card strong", { hasText: "s4" }).waitFor();
  await page.getByRole("group", { name: "True here" }).getByLabel("lit").click();
  await page.getByRole("group", { name: "Leads to" }).getByLabel("off").click();
  const drawn = "S = {off, on:lit, stuck, s4:lit} R = {off:on;stuck, on:off, stuck:stuck;on, s4:off}";
  while ((await sets()) !== drawn) await page.waitForTimeout(30);

  await page.locator(".stage:not(.behind)").waitFor();
  await pickOnCanvas(page, /^stuck → stuck/);
  assert.deepEqual(verdictsOf(await afterCheck(page, () => page.keyboard.press("Delete"))), ["holds", "holds"]);
  await afterCheck(page, () => page.keyboard.press("ControlOrMeta+z"));
  assert.equal(await sets(), drawn);
  for (let change = 0; change < 4; change++) await page.keyboard.press("ControlOrMeta+z");
  assert.equal(await sourceOf(page), LIGHT.source);
});

test("where a subformula's truth is not known, the legend counts nothing", async (t) => {
  const source = ENDLESS.source.replace("[]", "[] <>");
  const page = await openPage(t, { ...ENDLESS, source, options: { maxStates: 200 } });
  await page.locator(".formula").getByRole("button", { name: "F", exact: true }).click();
  await page.locator(".legend", { hasText: /^Where it is true is not known$/ }).waitFor();
});
