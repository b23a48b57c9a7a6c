// The page as a visitor meets it: its size, the first verdict of a cold load, and a verdict after a keystroke.
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { afterCheck, closeBrowser, exampleNames, newPage, visit } from "../tools/browser.mjs";
import { inRoot, installChromium } from "../tools/setup.mjs";

const middle = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Runs in the page, and times each verdict to the frame that shows it. */
function keepTimes() {
  let start = 0;
  addEventListener("keydown", (event) => (start = event.timeStamp), true);
  addEventListener("result", () => {
    window.waited = new Promise((done) => requestAnimationFrame(() => done(performance.now() - start)));
  });
}

async function timedPage() {
  const { page } = await newPage();
  await page.addInitScript(keepTimes);
  return page;
}

async function coldLoad() {
  const page = await timedPage();
  await visit(page);
  const waited = await page.evaluate(() => window.waited);
  // A new browser, so that no compiled code is left over.
  await closeBrowser();
  return waited;
}

/** The wait from a key to the last verdict. */
async function keystroke(page) {
  await page.locator(".cm-content").focus();
  await page.keyboard.press("ControlOrMeta+End");
  const times = [];
  for (let key = 0; key < 3; key++) {
    await afterCheck(page, () => page.keyboard.press("Space"));
    times.push(await page.evaluate(() => window.waited));
  }
  return middle(times);
}

export default async function ({ figure }) {
  figure("embed.js, gzipped", gzipSync(readFileSync(inRoot("pkg/embed.js"))).length / 1000, "kB", { atMost: 1800 });
  await installChromium();
  try {
    const loads = [await coldLoad(), await coldLoad(), await coldLoad()];
    figure("First verdict of a cold load from localhost", middle(loads), "ms", { atMost: 1000 });
    for (const example of exampleNames()) {
      const page = await timedPage();
      const { stopped } = await visit(page, { example });
      // Each key would only wait for the same limit.
      if (stopped) console.log(`  ${example} is not timed. ${stopped.message}`);
      else figure(`Keystroke to verdict, ${example}`, await keystroke(page), "ms", { atMost: 400 });
      await page.context().close();
    }
  } finally {
    await closeBrowser();
  }
}
