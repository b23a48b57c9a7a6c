// The simulator in Chromium: the time of a step on each example, and of a frame while a long run scrolls.
import { readdirSync } from "node:fs";
import { closeBrowser, newPage, showView, visit } from "../tools/browser.mjs";
import { inRoot } from "../tools/setup.mjs";

const STEPS = 60;
const LONG_RUN = 10_000;
const FRAMES = 120;
const MODEL = /\.(smv|pml|kripke|fsm|tasks|cpn|pnml)$/;
/** Four actors that pass tokens for ever, so that every chart has work to do. */
const ENDLESS = `colset P = index p with 1..4; var x : P;
place Think : P = all; place Eat : P; place Fork : P = all;
transition take { in Think: x; in Fork: x ++ succ(x); out Eat: x }
transition drop { in Eat: x; out Think: x; out Fork: x ++ succ(x) }
LTLSPEC G F Eat > 0`;

const quantile = (times, share) => times.toSorted((a, b) => a - b)[Math.floor(times.length * share)];

/** Runs in the page: adds the time that each frame's drawing takes to `window.drawing`. */
function timeDrawing() {
  const request = window.requestAnimationFrame;
  window.drawing = 0;
  window.requestAnimationFrame = (draw) =>
    request((now) => {
      const start = performance.now();
      draw(now);
      window.drawing += performance.now() - start;
    });
}

/** Runs in the page. A step lasts from the key until the page has changed, plus the drawing of the next frame. */
async function timeSteps(view, steps) {
  const position = view.querySelector(".trace-position");
  const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  async function press(key) {
    const changed = new Promise((done) => new MutationObserver(done).observe(position, { childList: true }));
    const start = performance.now();
    view.dispatchEvent(new KeyboardEvent("keydown", { key }));
    await changed;
    const answered = performance.now() - start;
    window.drawing = 0;
    await frame();
    return answered + window.drawing;
  }
  const times = [];
  for (let tries = 0; times.length < steps && tries < 2 * steps; tries++) {
    if (view.querySelector(".trace-enabled button")) times.push(await press("r"));
    else {
      await press("Delete");
      await frame();
    }
  }
  return times;
}

/** Runs in the page. Gives the drawing time of each frame of a scroll from one end to the other. */
async function timeScrolling(port, frames) {
  const times = [];
  for (let frame = 1; frame <= frames; frame++) {
    window.drawing = 0;
    const share = frame / frames;
    if (port.scrollHeight > port.scrollWidth) port.scrollTop = share * port.scrollHeight;
    else port.scrollLeft = share * port.scrollWidth;
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    times.push(window.drawing);
  }
  return times;
}

async function openTrace(work) {
  const { page } = await newPage();
  await page.addInitScript(timeDrawing);
  await visit(page, work);
  await showView(page, "Trace", "Steps");
  await page
    .getByText(/^Step \d+ of/)
    .first()
    .waitFor();
  return page;
}

export default async function ({ figure }) {
  const step = async (page) => quantile(await page.locator(".trace-steps").evaluate(timeSteps, STEPS), 0.5);
  try {
    for (const example of readdirSync(inRoot("www/examples")).filter((name) => MODEL.test(name))) {
      const page = await openTrace({ example });
      figure(`median step, ${example}`, await step(page), "ms", { atMost: 16 });
      await page.context().close();
    }

    const page = await openTrace({ name: "endless.cpn", source: ENDLESS });
    await page.getByRole("button", { name: "Speed, length and seed" }).click();
    await page.getByLabel("Steps in a random run").fill(String(LONG_RUN));
    await page.keyboard.press("Enter");
    await page.keyboard.press("Escape");
    const start = performance.now();
    await page.getByRole("button", { name: "Random run" }).click();
    await page.getByText("Step 10,000 of 10,000").waitFor();
    figure("a random run of 10,000 steps", performance.now() - start, "ms");
    figure("median step at its end", await step(page), "ms", { atMost: 16 });
    async function scroll(name) {
      const times = await page.locator(".surface-port:visible").evaluate(timeScrolling, FRAMES);
      figure(`drawing a frame while ${name} scrolls, 95th percentile`, quantile(times, 0.95), "ms", { atMost: 16 });
    }
    await scroll("its table");
    await showView(page, "Trace", "Charts");
    await scroll("its sequence chart");
    await page.getByRole("button", { name: "Gantt" }).click();
    await scroll("its Gantt chart");
  } finally {
    await closeBrowser();
  }
}
