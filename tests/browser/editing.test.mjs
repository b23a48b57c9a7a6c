// The main flow: edit a model, and see its verdicts, errors and graph follow.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  afterCheck,
  blankPage,
  exported,
  lastReport,
  linkTo,
  openPage,
  pickOnCanvas,
  replaceText,
  rootUrl,
  showView,
  sourceOf,
  verdictsOf,
} from "./harness.mjs";
import { ENDLESS, LIGHT, MARKUP, MENDED } from "./models.mjs";

const click = (page, name) => page.getByRole("button", { name }).first().click();

async function typeAtEnd(page, text) {
  await page.locator(".cm-content").focus();
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.insertText(text);
}

/** Where the exported picture has each state's name. */
async function places(page, names) {
  await page.getByText(`${names.length} states`, { exact: true }).last().waitFor();
  for (;;) {
    const picture = await exported(page, "SVG picture");
    const found = names.map((name) => picture.match(new RegExp(`<text (x="[^"]*" y="[^"]*")[^>]*>${name}<`))?.[1]);
    if (found.every(Boolean)) return found;
  }
}

test("a first visit shows a failing oven, its counterexample and a Repair button", async (t) => {
  const page = await openPage(t);
  assert.equal(await page.locator("model-mend").evaluate((element) => element.name), "oven.kripke");
  await page.locator(".legend", { hasText: "Counterexample" }).waitFor();
  await page.locator(".line-verdict", { hasText: "fails" }).first().waitFor();
  const { y, height } = await page.locator(".verdicts").getByRole("button", { name: "Repair" }).boundingBox();
  assert.ok(y + height <= 800);
});

test("an edit changes the verdict, and the states keep their places", async (t) => {
  const page = await openPage(t, LIGHT);
  assert.deepEqual(await page.locator(".verdict-words").allTextContents(), ["fails", "holds"]);
  const before = await places(page, ["off", "on", "stuck"]);
  const longer = MENDED.replace("stuck}", "stuck, dim}").replace("on:off", "on:off;dim, dim:on");
  assert.deepEqual(verdictsOf(await afterCheck(page, () => replaceText(page, longer))), ["holds", "holds"]);
  assert.deepEqual(await page.locator(".line-verdict").allTextContents(), ["holds", "holds"]);
  assert.deepEqual((await places(page, ["off", "on", "stuck", "dim"])).slice(0, 3), before);
});

test("an error dims the last picture, and its fix is one click and one undo", async (t) => {
  const page = await openPage(t, LIGHT);
  const typo = LIGHT.source.replace("stuck:stuck", "stuck:stuk");
  await afterCheck(page, () => replaceText(page, typo));
  assert.equal(await page.locator(".cm-lintRange-error").textContent(), "stuk");
  assert.ok(await page.locator(".stage.stale canvas").isVisible());
  await afterCheck(page, () => click(page, "Change to stuck"));
  assert.equal(await sourceOf(page), LIGHT.source);
  assert.equal(await page.locator(".stage.stale").count(), 0);
  await page.locator(".cm-content").press("ControlOrMeta+z");
  assert.equal(await sourceOf(page), typo);
});

test("a clicked subformula colours its states, and a picked state shows its values", async (t) => {
  const page = await openPage(t, LIGHT);
  await page.locator(".formula").getByRole("button", { name: "AF" }).click();
  await page.getByText("True in 1 state", { exact: true }).waitFor();
  await places(page, ["off", "on", "stuck"]);
  await pickOnCanvas(page, /subformula is true/);
  assert.equal(await page.locator(".graph-card strong").textContent(), "on");
  await click(page, "Show as text");
  assert.match(
    await page.locator(".surface-text tr", { hasText: "initial" }).textContent(),
    /on, stuck.*subformula false/,
  );
});

test("a pass with a caveat is not green", async (t) => {
  const page = await openPage(t, { name: "m.kripke", source: "S = {a:q, b:p}\nR = {a:a, b:a}\nSPEC AG (p -> AX q)\n" });
  assert.equal(await page.locator(".verdict-words.tone-caveat").textContent(), "holds vacuously");
  assert.equal(await page.locator(".tone-holds").count(), 0);
});

test("a long check shows progress, and Cancel or an edit stops it", async (t) => {
  const page = await blankPage(t);
  await page.goto(`${await rootUrl()}#${linkTo({ ...ENDLESS, options: { maxSeconds: 600 } })}`);
  await page.locator(".verdicts .progress", { hasText: /\d states · [\d,]+\/s · .*B · depth \d/ }).waitFor();
  await page.locator(".verdicts").getByRole("button", { name: "Cancel" }).click();
  assert.equal((await lastReport(page)).stopped.reason, "cancelled");
  assert.ok((await page.locator(".verdict-words").allTextContents()).every((words) => words === "not finished"));
  await click(page, "Check again");
  await page.locator(".verdicts .progress", { hasText: /\d states/ }).waitFor();
  assert.deepEqual(verdictsOf(await afterCheck(page, () => replaceText(page, LIGHT.source))), ["fails", "holds"]);
});

test("a trap ends in a sentence, and the text can be checked again", async (t) => {
  const page = await openPage(t, LIGHT);
  // The engine reads the clock from inside the wasm, which this then leaves as a trap does.
  function arm() {
    const now = performance.now.bind(performance);
    performance.now = () => {
      if (!new Error().stack.includes("wasm:")) return now();
      performance.now = now;
      throw new WebAssembly.RuntimeError("unreachable");
    };
  }
  for (const worker of page.workers()) await worker.evaluate(arm);
  await afterCheck(page, () => replaceText(page, MENDED));
  await page
    .getByText(/stopped unexpectedly/)
    .first()
    .waitFor();
  assert.deepEqual(verdictsOf(await afterCheck(page, () => click(page, "Check again"))), ["holds", "holds"]);
  assert.equal(await sourceOf(page), MENDED);
});

test("a cut-off search offers NAYO, and a large graph is a neighbourhood that grows", async (t) => {
  const source = ENDLESS.source.replace("int", "byte");
  const page = await openPage(t, { ...ENDLESS, source, options: { maxStates: 500 } });
  await page.getByText("16 of the states").waitFor();
  await page.getByRole("button", { name: "Show as text" }).click();
  await click(page, "#16");
  await page.getByText("24 of the states").waitFor();
  await click(page, "Hunt for bugs with NAYO");
  assert.equal(await page.getByRole("tab", { selected: true }).textContent(), "NAYO");
});

test("pasted Promela is recognised, with unreached code dimmed and weak fairness a click away", async (t) => {
  const page = await openPage(t, LIGHT);
  const source = `bool done, busy;
active proctype spin() { do :: busy = !busy :: false -> printf("never") od }
active proctype finish() { done = true }
ltl { <> done }`;
  assert.equal((await afterCheck(page, () => replaceText(page, source))).properties.at(-1).verdict, "fails");
  assert.match((await page.locator(".unreached").allTextContents()).join(""), /printf/);
  await click(page, "Options");
  const fair = await afterCheck(page, () => page.getByRole("checkbox", { name: "Weak fairness" }).check());
  assert.equal(fair.properties.at(-1).verdict, "holds");
});

test("an included file has a tab of its own, and errors point into it", async (t) => {
  const page = await openPage(t, { name: "m.pml", source: '#include "defs.h"\ninit { assert(limit == 2) }\n' });
  await click(page, "Add, rename or remove a file");
  await page.getByLabel("New file").fill("defs.h");
  await afterCheck(page, () => page.getByLabel("New file").press("Enter"));
  await afterCheck(page, () => typeAtEnd(page, "byte limit = ;"));
  await click(page, "m.pml");
  await click(page, "defs.h:1");
  assert.deepEqual(verdictsOf(await afterCheck(page, () => page.keyboard.type("2"))), ["holds", "holds"]);
});

test("the editor completes names and keywords, and the reference follows the language", async (t) => {
  const page = await openPage(t, LIGHT);
  await typeAtEnd(page, "");
  await page.keyboard.type("LTLS");
  await page.getByRole("option", { name: "LTLSPEC" }).click();
  await page.keyboard.type(" F li");
  await page.getByRole("option", { name: "lit", exact: true }).click();
  assert.ok((await sourceOf(page)).endsWith("LTLSPEC F lit"));
  await showView(page, "Reference");
  await page.getByRole("heading", { name: "Kripke" }).waitFor();
});

test("the code of each language's reference is a model that loads", async (t) => {
  const page = await openPage(t, { ...LIGHT, view: "reference" });
  const set = (fields) =>
    page.locator("model-mend").evaluate((element, all) => void Object.assign(element, all), fields);
  for (const extension of ["smv", "pml", "fsm", "tasks", "cpn", "pnml", "kripke"]) {
    await afterCheck(page, () => set({ name: `m.${extension}`, source: "" }));
    const code = await page.locator(".reference section:first-child pre").allTextContents();
    const { diagnostics, properties } = await afterCheck(page, () => set({ source: code.join("\n") }));
    assert.deepEqual(diagnostics, [], extension);
    assert.ok(properties.length > 0, extension);
  }
});

test("markup in a model stays text in the page and in exports", async (t) => {
  const label = MARKUP.replaceAll('"', "'");
  const page = await openPage(t, {
    name: `${MARKUP}.fsm`,
    source: `begin m;\n"${label}"; done;\n"${label}"; -; -; done;\nend m;\n`,
  });
  await page.getByText("2 states", { exact: true }).last().waitFor();
  await pickOnCanvas(page, /<img src=x onerror/);
  assert.match(await exported(page, "SVG picture"), /&lt;img src=x/);
  assert.match(await exported(page, "DOT graph"), /label="[^"]*<img src=x[^"]*"/);
  assert.match(await exported(page, "PNG picture"), /^.PNG/);
  assert.equal(await page.locator("img:not(.cm-widgetBuffer)").count(), 0);
});
