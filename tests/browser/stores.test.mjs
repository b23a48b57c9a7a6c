import assert from "node:assert/strict";
import { test } from "node:test";
import { openPage, showView } from "./harness.mjs";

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
