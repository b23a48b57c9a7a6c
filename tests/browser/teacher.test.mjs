// An exercise in its teacher's hands: written, tried for short cuts, handed out, handed in and marked.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { strToU8, zipSync } from "fflate";
import { COMMANDS, folderOf, run } from "../node/commands.mjs";
import { afterCheck, downloadOf, lastReport, linkTo, openPage, sourceOf } from "./harness.mjs";

const LAMP = `-- @exercise: Light the lamp after each press.
MODULE main
VAR press : boolean; lit : boolean;
ASSIGN
  init(lit) := FALSE;
  next(lit) := FALSE;
SPEC AG (press -> AX lit)
`;
const SECRET = "-- @exercise hidden: AG (!press -> AX !lit)\n-- @exercise points: 2\n";
const answer = (value) => LAMP.replace("next(lit) := FALSE", `next(lit) := ${value}`);
const CLASS = {
  "1/lamp.smv": answer("press"),
  "2/lamp.smv": answer("press | lit"),
  "3, late/<b>.smv": answer("!press"),
  "=4.smv": "MODULE",
  ".DS_Store": "",
};

const marked = (page, words) => page.locator(".exercise .badge", { hasText: words }).waitFor();
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

async function choose(page, opener, item, files) {
  await press(page, opener);
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press(page, item)]);
  await chooser.setFiles(files);
}

const saved = async (page, action) => String((await downloadOf(page, action)).bytes);

test("a class gets the command's sheet from a folder, picked or dropped, or a zip, and an answer opens at its counterexample", async (t) => {
  const inClass = Object.entries(CLASS).map(([name, text]) => [`class/${name}`, text]);
  const folder = folderOf(t, { "lamp.smv": LAMP + SECRET, ...Object.fromEntries(inClass) });
  const expected = run(COMMANDS.npm, folder, "grade lamp.smv class").stdout;
  const page = await openPage(t, { name: "lamp.smv", source: LAMP + SECRET });

  await choose(page, "Teacher", "Mark a folder…", join(folder, "class"));
  assert.equal(await saved(page, () => press(page, "Save as CSV")), expected);
  await page.getByText("4 answers marked: 1 solved.").waitFor();
  await page.keyboard.press("Escape");

  // Only the browser itself can make the drop of a folder.
  const browser = await page.context().newCDPSession(page);
  const { x, y } = await page.locator(".exercise").boundingBox();
  const data = { items: [], files: [join(folder, "class")], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"])
    await browser.send("Input.dispatchDragEvent", { type, x: x + 30, y: y + 20, data });
  assert.equal(await saved(page, () => press(page, "Save as CSV")), expected);
  await page.keyboard.press("Escape");

  const zip = [...zipSync(Object.fromEntries(inClass.map(([name, text]) => [name, strToU8(text)])))];
  const dataTransfer = await page.evaluateHandle((bytes) => {
    const data = new DataTransfer();
    data.items.add(new File([new Uint8Array(bytes)], "class.zip"));
    return data;
  }, zip);
  await page.locator(".exercise").dispatchEvent("drop", { dataTransfer });
  assert.equal(await saved(page, () => press(page, "Save as CSV")), expected);

  await afterCheck(page, () =>
    page.locator(".sheet tr", { hasText: "2/lamp.smv" }).getByText("fails", { exact: true }).click(),
  );
  assert.equal(await sourceOf(page), CLASS["2/lamp.smv"]);
  assert.equal((await lastReport(page)).properties.at(-1).verdict, "fails");
  assert.equal(await page.getByRole("tab", { name: "Trace" }).getAttribute("aria-selected"), "true");
  await press(page, "The class");
  await afterCheck(page, () => press(page, "3, late/<b>.smv"));
  assert.equal(await sourceOf(page), CLASS["3, late/<b>.smv"]);
});

test("an author sees the learner's view, is shown short cuts, and hands out no secret", async (t) => {
  const guarded = `${LAMP.replace("AX lit", "AX on")}DEFINE on := lit;\n`;
  const page = await openPage(t, { name: "lamp.smv", source: guarded });
  await afterCheck(page, () => press(page, "Edit as author"));
  await page.locator(".exercise", { hasText: "As a learner sees it. Light the lamp" }).waitFor();
  await page.getByText("Read-only lines: 1, 7.").waitFor();
  await press(page, "Teacher");
  await press(page, "Try to cheat");
  await page.getByText(/would earn the mark/).waitFor();
  await page.keyboard.press("Escape");

  await page.locator(".cm-line").last().click();
  await afterCheck(page, () => page.keyboard.insertText(SECRET));
  await press(page, "Teacher");
  await afterCheck(page, () => press(page, "Open the learner's copy"));
  await marked(page, "Not yet");
  assert.equal((await sourceOf(page)).trim(), guarded.trim());
});

test("a saved answer keeps its exercise, in the playground and in an embed that reports its marks", async (t) => {
  const page = await openPage(t, { name: "lamp.smv", source: LAMP });
  await page.locator(".cm-line", { hasText: "next(lit)" }).click();
  await page.keyboard.press("End");
  await page.keyboard.insertText(" press := FALSE;");
  await marked(page, "Hollow");
  const text = await saved(page, () => page.keyboard.press("Control+s"));
  const file = { name: "mine.smv", mimeType: "text/plain", buffer: Buffer.from(text) };

  const elsewhere = await openPage(t, { example: "oven.kripke" });
  await choose(elsewhere, "File", "Open…", file);
  await marked(elsewhere, "Hollow");
  assert.equal(await sourceOf(elsewhere), await sourceOf(page));

  const link = await linkTo({ name: "lamp.smv", source: LAMP });
  await elsewhere.evaluate((link) => {
    const frame = Object.assign(document.createElement("iframe"), { src: `?embed#${link}`, width: 900, height: 600 });
    document.body.replaceChildren(frame);
    addEventListener("message", ({ data }) => (globalThis.posted = data));
  }, link);
  const posted = (result) => elsewhere.waitForFunction((result) => globalThis.posted?.result === result, result);
  await posted("fail");
  const frame = elsewhere.frameLocator("iframe");
  await press(frame, "File");
  const [chooser] = await Promise.all([elsewhere.waitForEvent("filechooser"), press(frame, "Open…")]);
  await chooser.setFiles(file);
  await posted("hollow");
  assert.deepEqual(await elsewhere.evaluate(() => [posted.type, posted.name]), ["modelmend-mark", "lamp.smv"]);
});

test("the command's link opens a failure at its trace", async (t) => {
  const folder = folderOf(t, { "m.kripke": "S = {a:p, b} R = {a:b, b:a}\nSPEC AG q\nSPEC AG p -- é\n" });
  const { stderr } = run(COMMANDS.npm, folder, "check m.kripke --playground https://example.org/");
  const page = await openPage(t, { example: "oven.kripke" });
  await afterCheck(page, () => page.evaluate((hash) => (location.hash = hash), stderr.match(/#v1\.\S+/g)[1]));
  assert.match(await sourceOf(page), /é/);
  assert.equal(await page.getByRole("tab", { name: "Trace" }).getAttribute("aria-selected"), "true");
  assert.match(await page.locator(".verdicts .selected").textContent(), /AG p/);
});

test("a sweep gives a row for each value, and a click takes one", async (t) => {
  const page = await openPage(t, {
    name: "m.smv",
    source: "MODULE main\nDEFINE N := 2;\nVAR x : 0..N;\nINVARSPEC x < 4",
    view: "sweep",
  });
  await page.locator(".toolbar .primary", { hasText: "Sweep" }).click();
  const rows = page.locator(".sweep-body > .table-box tbody tr");
  await rows.nth(3).waitFor();
  const starts = (await rows.allInnerTexts()).map((row) => row.split(/\s+/, 2).join(" "));
  assert.deepEqual(starts, ["2 holds", "3 holds", "4 fails", "5 fails"]);
  await afterCheck(page, () => rows.nth(2).getByRole("button").click());
  assert.equal((await lastReport(page)).properties[0].verdict, "fails");
});
