// Models with inputs: the panel that sets them, runs that are kept by value, and checks that list no states.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  afterCheck,
  blankPage,
  exported,
  linkTo,
  openPage,
  pickOnCanvas,
  replaceText,
  rootUrl,
  showView,
  verdictsOf,
} from "./harness.mjs";

const press = (page, name) => page.getByRole("button", { name, exact: true }).locator("visible=true").first().click();
const isAt = (page, words) => page.locator(".trace-position:visible", { hasText: words }).waitFor();
const panel = (page) => page.getByRole("group", { name: "Inputs" });

const COUNTER = `MODULE main
IVAR command : {inc, dec}; key : array 1..40 of boolean;
VAR n : 0..9;
ASSIGN init(n) := 0; next(n) := case command = inc : min(n + 1, 9); command = dec : max(n - 1, 0); TRUE : 0; esac;
TRANS !(key[1] & key[2])
`;

test("inputs keep their values from step to step, say when they are impossible, and outlive an edit", async (t) => {
  const page = await openPage(t, { name: "a.smv", source: COUNTER, options: { engine: "sat" }, view: "trace" });
  await panel(page).getByLabel("key[1]", { exact: true }).check();
  await panel(page).getByLabel("key[2]", { exact: true }).check();
  await panel(page).getByText("No step from here has key[1] = true and key[2] = true together.").waitFor();
  await panel(page).getByLabel("key[2]", { exact: true }).uncheck();
  await panel(page).getByText("n = 1").waitFor();
  await press(page, "Step");
  await isAt(page, "Step 1 of 1");
  await page.keyboard.press("ArrowRight");
  await isAt(page, "Step 2 of 2");
  await panel(page).getByLabel("command").selectOption("dec");
  await press(page, "Step");
  await isAt(page, "Step 3 of 3");
  assert.ok(await panel(page).getByLabel("key[1]", { exact: true }).isChecked());

  const commands = async () => (await exported(page, "CSV table")).match(/command = \w+/g);
  assert.deepEqual(await commands(), ["command = inc", "command = inc", "command = dec"]);
  await afterCheck(page, () => replaceText(page, COUNTER.replace("{inc,", "{zero, inc,")));
  await panel(page).getByRole("option", { name: "zero" }).waitFor({ state: "attached" });
  await isAt(page, "Step 3 of 3");
  assert.deepEqual(await commands(), ["command = inc", "command = inc", "command = dec"]);
});

test("the lift is called once and left to arrive", async (t) => {
  const page = await openPage(t, { example: "lift.smv" });
  await showView(page, "Trace");
  await press(page, "Start again");
  await isAt(page, "Step 0 of 0");
  for (const name of ["press = 2", "press = nobody"])
    await page.locator(".trace-enabled").getByRole("button", { name }).click();
  await isAt(page, "Step 2 of 2");
  for (const step of [3, 4]) {
    await press(page, "Step");
    await isAt(page, `Step ${step} of ${step}`);
  }
  const table = await exported(page, "CSV table");
  assert.deepEqual(table.match(/press = \w+/g), ["press = 2", ...Array(3).fill("press = nobody")]);
  assert.match(table.trim().split("\n").at(-1), /open/);
});

test("a click in a scene sets an input", async (t) => {
  const scene = '-- @scene 100 100\n-- circle 50 50 40 "{n}" click="key[7] = {!key[7]}"\n-- @end';
  const page = await openPage(t, { name: "a.smv", source: COUNTER + scene, options: { engine: "sat" }, view: "scene" });
  await isAt(page, "Step 0 of 0");
  await pickOnCanvas(page, /key\[7\] = true/);
  await isAt(page, "Step 1 of 1");
  await pickOnCanvas(page, /key\[7\] = false/);
  await isAt(page, "Step 2 of 2");
});

test("a bounded look is a result of its own, and each verdict names its engine", async (t) => {
  const source = `${COUNTER}INVARSPEC n < 9\nINVARSPEC n < 2`;
  const page = await openPage(t, { name: "a.smv", source });
  await press(page, "Options");
  await afterCheck(page, () => page.getByLabel("Engine").selectOption("SAT"));
  await page.getByLabel("Most steps").fill("5");
  await afterCheck(page, () => page.keyboard.press("Enter"));
  const rows = await page.locator(".verdict-row").allTextContents();
  assert.match(rows[0], /by SATNo counterexample within 5 steps$/);
  assert.match(rows[1], /by SATfails$/);
});

test("a counterexample shows the one input in forty that matters, and the panel can take its step otherwise", async (t) => {
  const source = `${COUNTER}LTLSPEC G (n = 2 & key[37] -> X n = 2)`;
  const page = await openPage(t, { name: "a.smv", source });
  await press(page, "Step through");
  await isAt(page, "Step 0 of 3");
  for (const key of ["End", "ArrowLeft"]) await page.keyboard.press(key);
  await isAt(page, "Step 2 of 3");
  const cord = panel(page).getByLabel("key[37]", { exact: true });
  assert.ok(await cord.isChecked());
  await page.locator(".trace-truth li", { hasText: /^truekey\[37\]$/ }).waitFor();
  const column = async () => {
    const rows = (await exported(page, "CSV table")).trim().split(/\r?\n/);
    return rows.map((row) => row.split(",").at(-2));
  };
  const shown = await column();
  assert.deepEqual([shown[0], shown.at(-1)], ["key[37]", "true"]);

  await cord.uncheck();
  await press(page, "Step");
  await isAt(page, "Step 3 of 3");
  assert.deepEqual(await column(), shown.with(-1, "false"));
});

test("verdicts are shown as they come, and Cancel keeps them", async (t) => {
  const source = `MODULE main VAR n : unsigned word[40];
ASSIGN init(n) := 0ud40_0; next(n) := n + 0ud40_1;
INVARSPEC n != 0ud40_3
INVARSPEC n != 0ud40_1000000000000`;
  const page = await blankPage(t);
  await page.goto(`${await rootUrl()}#${linkTo({ name: "a.smv", source, options: { maxSeconds: 600 } })}`);
  await page.locator(".verdict-words", { hasText: "fails" }).waitFor();
  assert.deepEqual(await page.locator(".verdict-words").allTextContents(), ["fails", "checking…"]);
  await press(page, "Step through");
  await isAt(page, "Step 0 of 3");
  await page.keyboard.press("ArrowRight");
  await isAt(page, "Step 1 of 3");
  const cancel = page.locator(".verdicts").getByRole("button", { name: "Cancel" });
  assert.deepEqual(verdictsOf(await afterCheck(page, () => cancel.click())), ["fails", "unknown"]);
  await isAt(page, "Step 1 of 3");
});
