// `node tools/screenshot.mjs [MODEL] [--view NAME] [--click TEXT]... [--dark] [--size WxH] [--scale N] [--out NAME]`
// pictures the built page. MODEL is an example's name or a file's path. Each click is on a button or tab.
import { existsSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { parseArgs } from "node:util";
import { closeBrowser, newPage, screenshot, visit } from "./browser.mjs";
import { inRoot } from "./setup.mjs";

const text = (value) => ({ type: "string", default: value });
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    view: text(undefined),
    click: { type: "string", multiple: true, default: [] },
    dark: { type: "boolean" },
    size: text("1280x800"),
    scale: text("1"),
    wait: text("1000"),
    out: text("page"),
  },
});
const [model = "oven.kripke"] = positionals;
const path = existsSync(model) ? model : inRoot("www/examples", model);
const constraints = path.replace(/\.\w+$/, ".constraints");
const files = existsSync(constraints) ? { [basename(constraints)]: readFileSync(constraints, "utf8") } : {};
const [width, height] = values.size.split("x").map(Number);

const { page, errors } = await newPage({ width, height, dark: values.dark, scale: Number(values.scale) });
try {
  await visit(page, { name: basename(path), source: readFileSync(path, "utf8"), files, view: values.view });
  for (const name of values.click)
    await page.getByRole("button", { name }).or(page.getByRole("tab", { name })).first().click();
  await page.waitForTimeout(Number(values.wait));
} finally {
  console.log(await screenshot(page, values.out));
  for (const error of errors) console.error(error);
  await closeBrowser();
}
