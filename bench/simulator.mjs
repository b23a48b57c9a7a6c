// The simulator in Chromium: the time of a step on each example, and of a frame while a long run scrolls.
import { closeBrowser, exampleNames, newPage, showView, visit } from "../tools/browser.mjs";

const STEPS = 60;
const LONG_RUN = 10_000;
const FRAMES = 120;
/** Four actors that pass tokens for ever, so that every chart has work to do. */
const ENDLESS = `colset P = index p with 1..4; var x : P;
place Think : P = all; place Eat : P; place Fork : P = all;
transition take { in Think: x; in Fork: x ++ succ(x); out Eat: x }
transition drop { in Eat: x; out Think: x; out Fork: x ++ succ(x) }
LTLSPEC G F Eat > 0`;

const KEYS = Array.from({ length: 40 }, (_, key) => key);
/** Forty inputs, each with a timer and a latch, so that a state has 2^40 successors. */
const CONTROLLER = `MODULE latch(key, reset)
VAR held : 0..3; on : boolean;
ASSIGN init(held) := 0; next(held) := key ? min(held + 1, 3) : 0;
  init(on) := FALSE; next(on) := held = 3 | on & !reset;
MODULE main
IVAR ${KEYS.map((key) => `key${key} : boolean;`).join(" ")}
VAR ${KEYS.map((key) => `l${key} : latch(key${key}, key0);`).join(" ")}
LTLSPEC G (l1.held = 3 -> X l1.on)`;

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

/**
 * Runs in the page. A step lasts from the key or the click until the position has changed, plus the drawing of the next
 * frame. It is a random one or, `byPanel`, the one that the panel of inputs is set to.
 */
async function timeSteps(view, { steps, byPanel }) {
  const position = view.querySelector(".trace-position");
  const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const press = (key) => () => view.dispatchEvent(new KeyboardEvent("keydown", { key }));
  async function time(act) {
    const before = position.textContent;
    // A key also writes the old position again, before the engine is asked.
    const changed = new Promise((done) => {
      const watcher = new MutationObserver(() => position.textContent !== before && done(watcher.disconnect()));
      watcher.observe(position, { childList: true });
    });
    const start = performance.now();
    act();
    await changed;
    const answered = performance.now() - start;
    window.drawing = 0;
    await frame();
    const taken = answered + window.drawing;
    // A key that is held down repeats about thirty times a second.
    await new Promise((done) => setTimeout(done, start + 33 - performance.now()));
    return taken;
  }
  const panel = view.querySelector(".trace-step button");
  const step = byPanel ? () => panel.click() : press("r");
  // Where the steps are too many to list, there is no list. An empty one is a dead end.
  const isStuck = () => (byPanel ? panel.ariaDisabled === "true" : view.querySelector(".trace-enabled:empty"));
  const times = [];
  for (let tries = 0; times.length < steps && tries < 2 * steps; tries++) {
    if (!isStuck()) times.push(await time(step));
    else if (position.textContent.startsWith("Step 0 ")) break;
    else await time(press("Delete"));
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
  async function step(name, page, byPanel = false) {
    const times = await page.locator(".trace-steps").evaluate(timeSteps, { steps: STEPS, byPanel });
    if (times.length === 0) throw new Error(`No step could be taken for "${name}".`);
    figure(name, quantile(times, 0.5), "ms", { atMost: 16 });
  }
  const examples = exampleNames().map((example) => ({ example }));
  try {
    for (const work of [...examples, { name: "40-inputs.smv", source: CONTROLLER }]) {
      const page = await openTrace(work);
      const name = work.example ?? work.name;
      await step(`median step, ${name}`, page);
      if (await page.getByRole("group", { name: "Inputs" }).isVisible())
        await step(`median step from the panel of inputs, ${name}`, page, true);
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
    await step("median step at its end", page);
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
