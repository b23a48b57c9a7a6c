// Links and drafts that any release wrote open whole.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { inRoot } from "../../tools/setup.mjs";
import { blankPage, rootUrl, sourceOf, verdictsOf, visit } from "./harness.mjs";

async function assertWhole(page, report, { source, files, maxStates, verdicts }) {
  assert.deepEqual([await sourceOf(page), verdictsOf(report)], [source, verdicts]);
  for (const [name, text] of Object.entries(files)) {
    await page.getByRole("button", { name }).first().click();
    assert.equal(await page.locator(".cm-content").textContent(), text);
  }
  await page.getByRole("button", { name: "Options" }).click();
  assert.equal(await page.getByLabel("Most states").inputValue(), String(maxStates));
}

for (const file of readdirSync(inRoot("tests/fixtures")).filter((name) => name.endsWith(".stored.json"))) {
  const { link, storage, work } = JSON.parse(readFileSync(inRoot("tests/fixtures", file), "utf8"));

  test(`${file}: the link`, async (t) => {
    const page = await blankPage(t);
    const report = await visit(page, { url: `${await rootUrl()}${link}` });
    assert.equal(await page.getByRole("tab", { selected: true }).textContent(), work.tab);
    await page.locator(".trace-position:visible", { hasText: work.position }).waitFor();
    await assertWhole(page, report, work);
  });

  test(`${file}: the draft`, async (t) => {
    const page = await blankPage(t);
    await page.addInitScript((entries) => Object.assign(localStorage, entries), storage);
    await assertWhole(page, await visit(page), work);
  });
}
