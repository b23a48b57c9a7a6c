// The last commit, installed from its git URL outside the checkout. Each test is a release build from nothing.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { inRoot, root } from "../../tools/setup.mjs";

const folder = mkdtempSync(join(tmpdir(), "modelmend-"));
after(() => rmSync(folder, { recursive: true }));

const url = pathToFileURL(join(root, ".git")).href;
const run = (program, ...args) => execFileSync(program, args, { cwd: folder, encoding: "utf8", stdio: "pipe" }).trim();
const MODEL = "S = {s:p} R = {s:s} SPEC AG p";

test("npm gives a package that runs and is typed", () => {
  writeFileSync(join(folder, "package.json"), '{"type": "module"}');
  run("npm", "install", "--no-audit", "--no-fund", `git+${url}`);
  const program = `import { check } from "modelmend";
const report = await check({ name: "m.kripke", source: "${MODEL}" });
console.log(report.properties[0].verdict);`;
  writeFileSync(join(folder, "main.ts"), program);
  run(process.execPath, inRoot("node_modules/typescript/bin/tsc"), "--strict", "--module", "nodenext", "main.ts");
  assert.equal(run(process.execPath, "main.js"), "holds");
});

test("cargo gives the command", () => {
  run("cargo", "install", "--locked", "--git", url, "--root", folder, "modelmend");
  writeFileSync(join(folder, "m.kripke"), MODEL);
  const report = JSON.parse(run(join(folder, "bin/modelmend"), "check", "m.kripke", "--json"));
  assert.equal(report.properties[0].verdict, "holds");
});
