// Opens the built playground in Chromium, for tests, benchmarks and screenshots.
import { mkdirSync, readdirSync } from "node:fs";
import { deflateSync } from "node:zlib";
import { chromium } from "playwright-core";
import { serve } from "./serve.mjs";
import { findChromium, inRoot, root } from "./setup.mjs";

export const FLAGS = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"];
let browser;
let server;

export async function closeBrowser() {
  const [closing, serving] = [browser, server];
  browser = server = undefined;
  (await serving)?.close();
  await (await closing)?.close();
}

/** The address at which the project's root is served. */
export async function rootUrl() {
  server ??= serve(root);
  return (await server).url;
}

/** Runs in each frame before its own scripts. */
function keepReports() {
  window.reports = [];
  addEventListener("result", (event) => window.reports.push(event.detail));
}

/** Gives a page, and the list to which its errors are added. */
export async function newPage({ dark = false, width = 1280, height = 800, scale = 1, context } = {}) {
  browser ??= findChromium().then((executablePath) => chromium.launch({ executablePath, args: FLAGS }));
  const settings = { viewport: { width, height }, deviceScaleFactor: scale, colorScheme: dark ? "dark" : "light" };
  const page = await (context ?? (await (await browser).newContext(settings))).newPage();
  page.setDefaultTimeout(60_000);
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.stack ?? error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  await page.addInitScript(keepReports);
  return { page, errors };
}

/** The examples that an address can name. The other files there open as their tabs. */
export const exampleNames = () =>
  readdirSync(inRoot("www/examples")).filter((name) => !/\.(constraints|h|.+\..+)$/.test(name));

/** The fragment of a link to this work. */
export const linkTo = (work) => `v1.${deflateSync(JSON.stringify(work)).toString("base64url")}`;

/** Waits until more than `seen` checks have finished in a page or frame, and gives the last report. */
export async function lastReport(page, seen = 0) {
  await page.waitForFunction((count) => window.reports.length > count, seen);
  return page.evaluate(() => window.reports.at(-1));
}

/** Does something that leads to a check, and gives that check's report. */
export async function afterCheck(page, action) {
  const seen = await page.evaluate(() => window.reports.length);
  await action();
  return lastReport(page, seen);
}

/** Goes to the playground, on an `example` or a `source`, and gives the first report. */
export async function visit(page, { url, example, name, source, files, options, view } = {}) {
  const fragment = source === undefined ? example : linkTo({ name, source, files, options, view });
  await page.goto(`${url ?? (await rootUrl())}${fragment ? `#${fragment}` : ""}`);
  return lastReport(page);
}

/** Opens a tab by its title, and then perhaps one of the views under it. */
export async function showView(page, tab, view) {
  await page.getByRole("tab", { name: tab, exact: true }).click();
  if (view) await page.locator(".subtabs").getByRole("button", { name: view, exact: true }).click();
}

/** Writes build/screenshots/NAME.png, and gives its path. */
export async function screenshot(page, name) {
  mkdirSync(inRoot("build/screenshots"), { recursive: true });
  const path = inRoot("build/screenshots", `${name}.png`);
  await page.screenshot({ path, fullPage: true });
  return path;
}
