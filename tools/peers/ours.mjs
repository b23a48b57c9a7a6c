// One way to call both the native command and the package, which generates code where the command interprets.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

/**
 * Gives a function from a Promela text and the rest of a request to the report.
 * @param {string} path The command, or the package's index.js.
 */
export async function checker(path) {
  if (path.endsWith("index.js")) {
    const { check } = await import(pathToFileURL(path).href);
    return (source, request) => check({ name: "m.pml", source, ...request });
  }
  const flag = ([name, value]) => {
    const spelt = `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    return name === "compile" ? [] : name === "countStates" ? [spelt] : [spelt, `${value}`];
  };
  const cwd = mkdtempSync(join(tmpdir(), "modelmend-"));
  process.on("exit", () => rmSync(cwd, { recursive: true }));
  return async (source, request) => {
    writeFileSync(join(cwd, "m.pml"), source);
    const flags = ["check", "m.pml", "--json", ...Object.entries(request).flatMap(flag)];
    return JSON.parse(spawnSync(resolve(path), flags, { cwd, encoding: "utf8", maxBuffer: 1 << 28 }).stdout);
  };
}
