import assert from "node:assert/strict";
import { test } from "node:test";
import { afterCheck, openPage, screenshot, showView } from "./harness.mjs";

test("the stores are compared, and stepped through, on the runners", async (t) => {
  const page = await openPage(t, { example: "runners.cpn" });
  await showView(page, "Search", "Stores");
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  const story = (pattern) => page.locator(".stores-story").filter({ hasText: pattern }).waitFor();

  const sweep = page.locator(".stores-facts tr", { hasText: "Sweep-line" });
  await sweep.waitFor();
  const [states, held] = (await sweep.locator("td").allTextContents()).slice(1, 3).map(Number);
  assert.equal(states, 10);
  assert.ok(held <= 6, `${held} states held`);

  await press("Sweep-line");
  await story(/^1 of 10\./);
  await press("Next");
  await story(/The line moves on, and 0 can be forgotten/);

  await press("ComBack");
  await story(/gives hash/);
  await press("Next collision");
  await story(/Compared in full it differs/);
  await press("End");
  await story(/^10 of 10\./);

  await press("Hash compaction");
  await story(/^1 of [1-8]\./);
});

test("the options set a store's hash width or measure, and a verdict in doubt says so", async (t) => {
  const page = await openPage(t, { example: "runners.cpn" });
  await page.getByRole("button", { name: "Options" }).click();
  const choose = (label) =>
    afterCheck(page, () => page.locator(".options").getByLabel("Store").selectOption({ label }));
  async function enter(label, text) {
    await page.locator(".options").getByLabel(label).fill(text);
    return afterCheck(page, () => page.locator(".options").getByLabel(label).press("Enter"));
  }
  const words = () => page.locator(".verdict-words").allTextContents();

  assert.equal((await choose("Hash compaction")).states, 10);
  assert.equal((await words())[0], "fails");
  const narrow = await enter("Hash bits", "2");
  assert.ok(narrow.states <= 4);
  assert.equal((await words())[2], "probably fails");
  assert.match(await page.locator(".verdict-totals strong").textContent(), /1 probably fails/);
  assert.match(narrow.properties[2].caveats[0].message, /about \d+%/);
  await screenshot(page, "hash-width");

  assert.equal((await choose("Sweep-line")).properties[2].verdict, "holds");
  assert.match((await enter("Progress", "nonsense")).diagnostics[0].message, /progress measure/);
  await screenshot(page, "progress-measure");
  assert.equal((await choose("Hash compaction")).states, 10);
});
