// A reader's edits of an embed come back to that embed alone, with whatever its author has changed since.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { serve } from "../../tools/serve.mjs";
import { inRoot } from "../../tools/setup.mjs";
import { click, typeAtEnd } from "./hands.mjs";
import { afterCheck, blankPage, lastReport, linkTo, rootUrl, sourceOf } from "./harness.mjs";
import { LIGHT, MENDED } from "./models.mjs";

const embed = (attributes = "", inside = LIGHT.source) =>
  `<model-mend name="light.kripke" height="260" ${attributes}>\n${inside}</model-mend>`;
const sources = (page) => page.locator("model-mend").evaluateAll((all) => all.map((element) => element.source));

/** A course on an origin of its own. `publish` rewrites its page, and opens that once every embed has been checked. */
async function openCourse(t, settings) {
  const pages = {};
  const course = await serve(inRoot("pkg"), { under: "/pkg/", pages });
  t.after(course.close);
  const page = await blankPage(t, { height: 1200, ...settings });
  async function publish(body, { query = "", doctype = "<!doctype html>" } = {}) {
    const script = body.includes("<model-mend") ? `<script src="/pkg/embed.js"></script>` : "";
    pages["/view.html"] = `${doctype}<title>Course</title><link rel="icon" href="data:,">${script}${body}`;
    await page.goto(new URL(`/view.html${query}`, course.url).href);
    for (const frame of page.frames()) {
      const embeds = await frame.locator("model-mend").count();
      if (embeds > 0) await lastReport(frame, embeds - 1);
    }
  }
  return { page, publish };
}

test("edits follow an embed that moves down its page, and keep to their page and their twin", async (t) => {
  const { page, publish } = await openCourse(t);
  await publish(embed() + embed(), { query: "?id=1" });
  await typeAtEnd(page, "-- mine", page.locator("model-mend").last());
  await publish(embed("", MENDED) + embed() + embed(), { query: "?id=1&utm_source=mail" });
  assert.deepEqual(await sources(page), [MENDED, LIGHT.source, `${LIGHT.source}-- mine`]);
  await publish(embed() + embed(), { query: "?id=2" });
  assert.deepEqual(await sources(page), [LIGHT.source, LIGHT.source]);
});

test("two iframes of one model have a draft each, and a read-only one shows its author's text", async (t) => {
  const { page, publish } = await openCourse(t);
  const root = await rootUrl();
  const iframe = (query = "") =>
    `<iframe src="${root}?embed=1${query}#${linkTo(LIGHT)}" width="900" height="300"></iframe>`;
  const texts = () => Promise.all(page.mainFrame().childFrames().map(sourceOf));
  await publish(iframe() + iframe());
  await typeAtEnd(page, "-- mine", page.frames()[1]);
  await publish(iframe() + iframe());
  assert.deepEqual(await texts(), [`${LIGHT.source}-- mine`, LIGHT.source]);
  await publish(iframe("&readonly"));
  assert.deepEqual(await texts(), [LIGHT.source]);
  await page.frames()[1].locator(".cm-content").press("Enter");
  await page.frames()[1].getByText("That line is read-only.").waitFor();
  assert.deepEqual(await texts(), [LIGHT.source]);
});

test("an author's new files, options and locks reach a reader who has a draft", async (t) => {
  const { page, publish } = await openCourse(t);
  const withNotes = (text) => `${LIGHT.source}<pre data-file="notes.txt">${text}</pre>`;
  await publish(embed(`options='{"maxStates": 50}'`, withNotes("old")));
  await typeAtEnd(page, "-- mine");
  await publish(embed(`options='{"maxStates": 60}' readonly="3"`, withNotes("new")));
  assert.equal(await sourceOf(page), `${LIGHT.source}-- mine`);
  assert.match(await page.locator(".locked-line").textContent(), /^SPEC AG AF lit/);
  await click(page, "notes.txt");
  assert.equal(await page.locator(".cm-content").textContent(), "new");
  await click(page, "Options");
  assert.equal(await page.getByLabel("Most states").inputValue(), "60");
});

test("an embed that a script fills keeps its edit, and giving the text again resets it", async (t) => {
  const { page, publish } = await openCourse(t);
  const fill = `document.querySelector("model-mend").source = ${JSON.stringify(LIGHT.source)}`;
  const body = `${embed("", "")}<script>${fill}</script>`;
  await publish(body);
  await typeAtEnd(page, "-- mine");
  await publish(body);
  assert.equal(await sourceOf(page), `${LIGHT.source}-- mine`);
  await afterCheck(page, () => page.evaluate(fill));
  assert.equal(await sourceOf(page), LIGHT.source);
  await page.getByRole("button", { name: "File", exact: true }).click();
  await click(page, "Earlier versions…");
  await afterCheck(page, () => click(page, "Restore"));
  assert.equal(await sourceOf(page), `${LIGHT.source}-- mine`);
});

test("an embed's draft of release 0.1.0 opens where it did", async (t) => {
  const { page, publish } = await openCourse(t);
  const work = { ...LIGHT, source: `${LIGHT.source}-- kept`, files: {}, options: {} };
  const entry = JSON.stringify({ version: 1, scope: "/view.html 1 light.kripke -720500661", time: 1, work });
  await page.addInitScript((text) => localStorage.setItem("modelmend.draft.1-2", text), entry);
  await publish(embed() + embed(), { query: "?id=1" });
  assert.deepEqual(await sources(page), [LIGHT.source, work.source]);
});

test("in a page with no doctype menus open on the screen, and a misspelt view is named", async (t) => {
  const { page, publish } = await openCourse(t, { height: 400 });
  await publish(`${embed(`views="grpah trace" view="trace"`)}<div style="height: 3000px"></div>`, { doctype: "" });
  await page.getByText("No view is named grpah").waitFor();
  await click(page, "Options");
  const { y, height } = await page.locator(".popover:visible").boundingBox();
  assert.ok(y >= 0 && y + height <= 400, `${y} + ${height}`);
});

test("an embed has no button for a view that it lacks, and a read-only one no switch that edits it", async (t) => {
  const { page, publish } = await openCourse(t);
  await publish(embed('views="graph"'));
  await page.locator(".verdict-details").waitFor();
  assert.equal(await page.getByRole("button", { name: /Step through|Repair/ }).count(), 0);

  await publish(
    `<model-mend name="lock.tasks" readonly>${readFileSync(inRoot("www/examples/lock.tasks"))}</model-mend>`,
  );
  assert.ok(await page.getByRole("checkbox", { name: "locked" }).isDisabled());
});

test("an exercise in an embed fires `mark` for each text that is marked", async (t) => {
  const { page, publish } = await openCourse(t);
  const listen = `<script>marks = []; addEventListener("mark", ({ detail }) => marks.push(detail))</script>`;
  await publish(listen + embed("", `-- @exercise: Let it always light again.\n${LIGHT.source}`));
  await page.waitForFunction(() => marks.length > 0);
  await page.locator(".cm-line", { hasText: "stuck:stuck" }).click();
  for (const key of ["End", "ArrowLeft", "ControlOrMeta+Shift+ArrowLeft"]) await page.keyboard.press(key);
  await page.keyboard.type("on");
  await page.waitForFunction(() => marks.at(-1).result === "pass");
  const [first] = await page.evaluate(() => marks);
  assert.deepEqual([first.name, first.result, first.source], ["light.kripke", "fail", undefined]);
});
