// For everyone: axe-core finds nothing serious, a phone needs no sideways scrolling, and the keyboard is enough.
import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { afterCheck, openPage, verdictsOf } from "./harness.mjs";
import { LIGHT } from "./models.mjs";

async function audit(page, place) {
  if (await page.evaluate(() => !window.axe)) await page.addScriptTag({ content: axe.source });
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  assert.deepEqual(
    serious.flatMap(({ id, nodes }) => nodes.map((node) => `${place}: ${id}: ${node.html}`)),
    [],
  );
}

/** Opens each view that applies in turn. */
async function eachView(page, look) {
  for (const tab of await page.getByRole("tab").all()) {
    await tab.click();
    const views = await page.locator(".subtabs button").all();
    for (const view of views.length > 0 ? views : [tab]) {
      await view.click();
      await page.waitForFunction(
        () => !document.querySelector("model-mend").shadowRoot.querySelector(".progress:not([hidden])"),
      );
      await look(await view.textContent());
    }
  }
}

test("axe finds nothing serious in any view of the oven, nor in the dialogs", async (t) => {
  const page = await openPage(t);
  await eachView(page, (view) => audit(page, view));
  for (const name of ["Examples", "Embed", "Options"]) {
    await page.getByRole("button", { name }).click();
    await audit(page, name);
    await page.keyboard.press("Escape");
  }
});

test("in the dark at 360 pixels, nothing sticks out and axe finds nothing serious", async (t) => {
  const page = await openPage(t, { dark: true, width: 360, height: 740 });
  await audit(page, "dark");
  await eachView(page, async (view) => {
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, view);
  });
});

test("the keyboard alone edits, leaves the editor, picks a property and changes tabs", async (t) => {
  const page = await openPage(t, LIGHT);
  const focused = () =>
    page
      .locator("model-mend")
      .evaluate(({ shadowRoot: { activeElement } }) => activeElement?.ariaLabel ?? activeElement?.textContent);
  async function tabTo(pattern) {
    for (let presses = 0; presses < 40; presses++) {
      await page.keyboard.press("Tab");
      if (pattern.test(await focused())) return;
    }
    assert.fail(`Tab never reaches ${pattern}.`);
  }
  await tabTo(/^Model text/);
  await page.keyboard.press("ControlOrMeta+End");
  assert.deepEqual(verdictsOf(await afterCheck(page, () => page.keyboard.insertText("SPEC !lit"))), [
    "fails",
    "holds",
    "holds",
  ]);
  await page.keyboard.press("Escape");
  await tabTo(/^EF lit/);
  await page.keyboard.press("Enter");
  await page.locator(".legend", { hasText: "Witness" }).waitFor();
  assert.match(await focused(), /^EF lit/);
  await tabTo(/^Graph$/);
  await page.keyboard.press("ArrowRight");
  assert.deepEqual(
    [await page.getByRole("tab", { selected: true }).textContent(), await focused()],
    ["Trace", "Trace"],
  );
});
