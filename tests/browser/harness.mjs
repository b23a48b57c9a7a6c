// Drives the built page in Chromium. Importing this starts nothing until a page is opened.
//
//   test("...", async (t) => {
//     const page = await openPage(t, { example: "oven.kripke" });   // or { name, source, files, options }
//     await showView(page, "Repair");
//     const report = await afterCheck(page, () => page.getByRole("button", { name: "Apply" }).click());
//   });
import assert from "node:assert/strict";
import { after } from "node:test";
import { closeBrowser, newPage, visit } from "../../tools/browser.mjs";

export { afterCheck, lastReport, linkTo, rootUrl, screenshot, showView, visit } from "../../tools/browser.mjs";

after(closeBrowser);

/**
 * A page with nothing in it yet. The test fails if the page throws or logs an error, unless `mayLog` matches it.
 * Other settings are `dark`, `width`, `height`, `scale`, and a Playwright `context` to share.
 */
export async function blankPage(t, { mayLog, ...settings } = {}) {
  const { page, errors } = await newPage(settings);
  t.after(async () => {
    await (settings.context ? page : page.context()).close();
    assert.deepEqual(
      errors.filter((error) => !mayLog?.test(error)),
      [],
    );
  });
  return page;
}

/** The playground after its first check, on an `example`, on the work `{name, source, files, options, view}`, or as first visited. */
export async function openPage(t, settings = {}) {
  const page = await blankPage(t, settings);
  await visit(page, settings);
  return page;
}

export const verdictsOf = (report) => report.properties.map((property) => property.verdict);

export const sourceOf = (page) => page.locator("model-mend").evaluate((element) => element.source);

/** Replaces the whole text, as a paste would. */
export async function replaceText(page, text) {
  await page.locator(".cm-content").click();
  await page.keyboard.press("ControlOrMeta+a");
  await page.locator(".cm-content").evaluate((content, pasted) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", pasted);
    content.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  }, text);
}

const nextFrame = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));

/** Walks through the parts of the canvas in sight by keyboard, to the first whose tooltip matches. */
async function walkTo(page, pattern, most = 80) {
  const surface = page.locator(".surface:visible").first();
  await surface.locator(".surface-port").focus();
  for (let part = 0; part < most; part++) {
    await page.keyboard.press("n");
    await nextFrame(page);
    if (pattern.test(await surface.locator(".tooltip").textContent())) return;
  }
  assert.fail(`No part of the canvas has a tooltip that matches ${pattern}.`);
}

export async function pickOnCanvas(page, pattern, most) {
  await walkTo(page, pattern, most);
  await page.keyboard.press("Enter");
}

/** Rests the pointer on the first part of the canvas whose tooltip matches. */
export async function pointAt(page, pattern) {
  await walkTo(page, pattern);
  const tip = page.locator(".tooltip:visible", { hasText: pattern });
  const { x, y } = await tip.boundingBox();
  await page.keyboard.press("Escape");
  // The tooltip hangs 12 pixels right of the part's middle, and 16 under its foot.
  await page.mouse.move(x - 12, y - 16 - 12);
  await tip.waitFor();
}

/** Does something that saves a file, and gives the file's name and bytes. */
export async function downloadOf(page, action) {
  const [download] = await Promise.all([page.waitForEvent("download"), action()]);
  return {
    name: download.suggestedFilename(),
    bytes: Buffer.concat(await (await download.createReadStream()).toArray()),
  };
}

/** The text of one entry of the export menu of the canvas in sight, such as "SVG picture". */
export async function exported(page, entry) {
  await page.locator(".surface:visible").first().getByRole("button", { name: "Export" }).click();
  return (await downloadOf(page, () => page.getByRole("button", { name: entry }).click())).bytes.toString();
}
