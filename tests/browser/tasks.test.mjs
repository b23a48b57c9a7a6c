// The Flow view and the race of strategies.
import assert from "node:assert/strict";
import { test } from "node:test";
import { afterCheck, blankPage, exported, openPage, showView, sourceOf, verdictsOf, visit } from "./harness.mjs";

test("switching a constraint off brings an infeasible counterexample, and switching it on takes it away", async (t) => {
  const page = await openPage(t, { example: "lock.tasks" });
  await showView(page, "Flow");
  const verdict = (words) => page.locator(".flow-verdict").getByText(words).waitFor();
  const toggle = () => afterCheck(page, () => page.getByRole("checkbox", { name: "locked" }).click());
  await verdict(/^Conclusive/);
  const original = await sourceOf(page);

  assert.deepEqual(verdictsOf(await toggle()), ["holds"]);
  await verdict(/^Inconclusive/);
  assert.equal(await sourceOf(page), `${original}without locked\n`);
  assert.match(await page.locator(".flow-steps [aria-current=step]").textContent(), /not locked.*rejected/);
  await page.getByRole("button", { name: "Round 2" }).click();
  await verdict(/^Conclusive/);
  await page.getByRole("button", { name: "Round 1" }).click();

  await toggle();
  await verdict(/^Conclusive/);
  assert.equal(await sourceOf(page), original);
  assert.match(await exported(page, "SVG picture"), /Task2\.unlock/);
});

test("the race measures nine strategies, and one of them can be used for checking", async (t) => {
  const page = await openPage(t, { example: "lock-race.tasks" });
  await showView(page, "Search");
  await page.getByText(/^Two-stage visited/).waitFor();
  assert.equal(await page.locator(".race tbody tr").count(), 9);
  await page.getByRole("button", { name: "Depth-first" }).click();
  const [visited] = (await page.getByText(/^Depth-first visited/).textContent()).match(/\d+/);
  const report = await afterCheck(page, () => page.getByRole("button", { name: "Check with Depth-first" }).click());
  assert.deepEqual([verdictsOf(report), report.states], [["fails"], Number(visited)]);
});

test("the options have the data-flow algorithm decide", async (t) => {
  const page = await openPage(t, { example: "lock.tasks" });
  await page.getByRole("button", { name: "Options" }).click();
  const box = page.getByRole("checkbox", { name: "Decide by data flow" });
  assert.deepEqual(verdictsOf(await afterCheck(page, () => box.check())), ["holds"]);
  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: "Options" }).click();
  assert.ok(await box.isChecked());
});

/** Runs in the page: keeps on each canvas the texts that its last drawing has in sight, with their sizes in pixels. */
function keepTexts() {
  const { fillText, clearRect } = CanvasRenderingContext2D.prototype;
  Object.assign(CanvasRenderingContext2D.prototype, {
    clearRect(...box) {
      this.canvas.texts = [];
      clearRect.apply(this, box);
    },
    fillText(words, x, y) {
      const [view, { width, height }] = [this.getTransform(), this.canvas];
      const at = view.transformPoint({ x, y });
      const size = view.a * Number(this.font.match(/([\d.]+)px/)[1]);
      if (at.x > 0 && at.x < width && at.y > 0 && at.y < height) this.canvas.texts?.push({ words, size });
      fillText.call(this, words, x, y);
    },
  });
}

test("on a phone the flow graph can be read and follows the step, until it is fitted whole", async (t) => {
  const page = await blankPage(t, { width: 360, height: 640 });
  await page.addInitScript(keepTexts);
  await visit(page, { example: "lock-race.tasks" });
  const canvas = await page.locator(".flow-graph canvas").elementHandle();
  async function sizeOf(...labels) {
    const found = ([{ texts = [] }, wanted]) => {
      const sizes = wanted.map((label) => texts.find(({ words }) => words === label)?.size);
      return sizes.every(Boolean) && sizes[0];
    };
    return (await page.waitForFunction(found, [canvas, labels])).jsonValue();
  }
  for (const label of ["start", "all tasks end"]) {
    await page.locator(".flow-steps").getByRole("button", { name: label }).click();
    assert.ok((await sizeOf(label)) > 9.5);
  }
  await page.locator(".flow-graph").getByRole("button", { name: "Fit to view" }).click();
  assert.ok((await sizeOf("start", "all tasks end")) < 9.5);
});
