// A seeded random sequence of a user's actions, in two tabs. No typed text is lost, and no view shows another model.
// SEEDS and ACTIONS in the environment make it longer.
import assert from "node:assert/strict";
import { test } from "node:test";
import { click, fromFileMenu, pasteOver } from "./hands.mjs";
import { afterCheck, blankPage, lastReport, openPage, showView, sourceOf, visit } from "./harness.mjs";

const SEEDS = (process.env.SEEDS ?? "1").split(",").map(Number);
const ACTIONS = Number(process.env.ACTIONS ?? 36);

/** Every name in a model holds its tag, so that any trace of it in a view can be seen. */
const MODELS = [
  (tag) => ({
    name: `${tag}.kripke`,
    source: `S = {${tag}a:${tag}p, ${tag}b}\nR = {${tag}a:${tag}b, ${tag}b:${tag}b}\nSPEC AG ${tag}p\n`,
  }),
  (tag) => ({
    name: `${tag}.smv`,
    source: `MODULE main\nVAR ${tag} : 0..2;\nINIT ${tag} = 0\nTRANS next(${tag}) = (${tag} + 1) mod 3\nSPEC AG ${tag} < 2\n`,
  }),
  (tag) => ({ name: `${tag}.pml`, source: `byte ${tag};\ninit { ${tag}++; ${tag}++; assert(${tag} == 1) }\n` }),
];
const TAG = /tag\d+z/g;

function generator(seed) {
  let state = seed;
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

/**
 * The tags in the view in sight: in its words, and in the text of its picture if it has one.
 * A paste that only renames is an edit, with which a hidden view catches up when it is next opened.
 */
async function tagsInView(page) {
  await page.locator(".stage:not(.behind)").waitFor();
  const words = await page.locator(".stage > :not([hidden])").evaluate((view) => {
    const buttons = [...view.querySelectorAll("[aria-label='Show as text']")];
    for (const button of buttons) button.click();
    const text = view.textContent;
    for (const button of buttons) button.click();
    return text;
  });
  return [...new Set(words.match(TAG))];
}

for (const seed of SEEDS) {
  test(`seed ${seed}: typed text stays in a draft, and views keep to the model on show`, async (t) => {
    const random = generator(seed);
    const pick = (items) => items[random(items.length)];
    let serial = 0;
    const newModel = () => pick(MODELS)(`tag${++serial}z`);
    const tabs = [await openPage(t, newModel())];
    let [page] = tabs;
    const typed = [];
    const log = [];
    let sightings = 0;

    const actions = {
      async type() {
        const remark = `remark${++serial}z`;
        const opener = (await sourceOf(page)).startsWith("MODULE") ? "--" : "//";
        await page.locator(".cm-content").press("ControlOrMeta+End");
        await page.keyboard.type(`${opener} ${remark}`);
        await afterCheck(page, () => page.keyboard.press("Enter"));
        typed.push(remark);
      },
      paste: () => pasteOver(page, newModel().source, { deleteFirst: random(2) === 0 }),
      async pasteAndUndo() {
        const before = await sourceOf(page);
        await pasteOver(page, newModel().source);
        await afterCheck(page, () => page.keyboard.press("ControlOrMeta+z"));
        assert.equal(await sourceOf(page), before);
      },
      async openFile() {
        const { name, source } = newModel();
        const [picker] = await Promise.all([page.waitForEvent("filechooser"), fromFileMenu(page, "Open…")]);
        await afterCheck(page, () => picker.setFiles({ name, mimeType: "text/plain", buffer: Buffer.from(source) }));
      },
      async openDraft() {
        await fromFileMenu(page, "Drafts…");
        const drafts = await page.locator(".draft .choice").all();
        if (drafts.length === 0) await click(page, /^Close$/);
        else await afterCheck(page, () => pick(drafts).click());
      },
      switchView: () => showView(page, pick(["Graph", "Trace", "Repair"])),
      async runAtRandom() {
        await showView(page, "Trace");
        await page.keyboard.press("Shift+R");
      },
      async otherTab() {
        if (tabs.length === 1) {
          tabs.push(await blankPage(t, { context: page.context() }));
          await visit(tabs[1]);
        }
        page = tabs.find((tab) => tab !== page);
        await page.bringToFront();
      },
      async reload() {
        const before = await sourceOf(page);
        await page.reload();
        await lastReport(page);
        // A tab that has written nothing to its draft gets what the other tab has added to it.
        assert.ok((await sourceOf(page)).startsWith(before), log.join(" "));
      },
    };
    const bag = [...Object.keys(actions), "type", "type", "switchView", "otherTab"];
    for (let step = 0; step < ACTIONS; step++) {
      log.push(pick(bag));
      await actions[log.at(-1)]();
      const own = (await sourceOf(page)).match(TAG)?.[0];
      const seen = await tagsInView(page);
      assert.deepEqual(
        seen.filter((tag) => tag !== own),
        [],
        log.join(" "),
      );
      sightings += seen.length;
    }

    const stored = await page.evaluate(() =>
      Object.values(localStorage)
        .map((entry) => JSON.parse(entry))
        // What a paste of a like text replaces stays in the same draft, as an earlier version.
        .flatMap((draft) => [draft, ...draft.history].map(({ work }) => work.source))
        .join("\n"),
    );
    assert.deepEqual(
      typed.filter((remark) => !stored.includes(remark)),
      [],
      log.join(" "),
    );
    assert.ok(typed.length > 0 && sightings > 0);
  });
}
