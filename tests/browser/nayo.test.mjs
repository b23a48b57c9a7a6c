// The NAYO view.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { nayo } from "../../pkg/index.js";
import { downloadOf, exported, openPage, showView } from "./harness.mjs";

const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

test("the plateau plot shows the exact count, the unreachable goal and the funnel, and exports", async (t) => {
  const page = await openPage(t, { example: "cruise-control.fsm" });
  await showView(page, "NAYO");
  await page.getByText("38 of 38 goals within").waitFor();
  await page.getByText("Reached, but by no run").waitFor();
  assert.equal(await page.locator(".nayo-funnel code").first().textContent(), "ignition");
  await page.getByLabel("Searches").fill("40");
  await page.getByLabel("Start").selectOption("Initial state");
  await page.getByText("No run gets there either").waitFor();
  assert.equal(await page.locator(".nayo-chips").last().textContent(), "Mode.Service");
  assert.equal((await exported(page, "CSV table")).trim().split("\r\n").length, 41);
  assert.match(await exported(page, "SVG picture"), /Exhaustive search: 37/);
});

test("Figure 5 is drawn, and a search is stepped through on it", async (t) => {
  const page = await openPage(t, { example: "nayo-paper.fsm" });
  await showView(page, "NAYO");
  await press(page, "AND-OR");
  await page.getByText("11 reachable of 36").last().waitFor();
  const picture = await exported(page, "SVG picture");
  assert.equal(picture.match(/stroke-dasharray/g).length, 19);
  assert.equal(picture.match(/>&amp;</g).length, 4);
  await page.getByLabel("Start").selectOption("Initial state");
  await press(page, "Step through a search");
  await page.getByText("Time 0: 3 nodes true, 1 on the frontier, 4 new.").waitFor();
  await page.keyboard.press("Enter");
  await page.getByText("Time 1: 3 nodes true, 1 on the frontier, 1 new.").waitFor();
});

test("Promela's machines are listed, and export as a .fsm file with the same graph", async (t) => {
  const source = "bit f; active proctype P() { do :: f == 0 -> f = 1 :: f == 1 -> f = 0 od }";
  const page = await openPage(t, { name: "flip.pml", source });
  await showView(page, "NAYO");
  await press(page, "Machines");
  await page.getByRole("cell", { name: "f := 1" }).waitFor();
  const { name, bytes } = await downloadOf(page, () => press(page, "Export .fsm"));
  assert.equal(name, "flip.fsm");
  assert.deepEqual((await nayo({ name, source: bytes.toString() })).graph, {
    orNodes: 5,
    andNodes: 2,
    yesEdges: 10,
    noEdges: 4,
  });
});

test("a check that is cut off offers the hunt, which tells a real run from a mere claim", async (t) => {
  const source = readFileSync(new URL("../../www/examples/print-queue.fsm", import.meta.url), "utf8");
  const page = await openPage(t, { name: "queue.fsm", source, options: { maxStates: 5 } });
  await press(page, "Hunt for bugs with NAYO");
  await page.getByText("1 violation confirmed.").waitFor();
  // The hunt streams its news, and the claim may come after the violation.
  await page.getByText("A NAYO search reached this set").waitFor();
  assert.deepEqual(await page.locator(".nayo-leads .badge").allTextContents(), ["Unconfirmed", "Confirmed"]);
  await page.locator(".nayo").getByRole("button", { name: "Cancel" }).click();
  await page.locator(".nayo .progress").waitFor({ state: "hidden" });
});
