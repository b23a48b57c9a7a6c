// Compiles the crate to build/wasm: the module, its JavaScript glue and types, and the module packed as text.
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { inRoot, installWasmTarget, outputOf, root, run, WASM_TARGET } from "./setup.mjs";

const folder = inRoot("build/wasm");
const stamp = join(folder, "stamp");
export const packedWasm = join(folder, "packed.txt");

function targetFolder() {
  const metadata = outputOf("cargo", ["metadata", "--no-deps", "--format-version=1"]);
  return JSON.parse(metadata).target_directory;
}

function bindgen(wasm, flags) {
  const built = process.env.MODELMEND_BINDGEN;
  if (built) run(resolve(root, built), [wasm, folder, ...flags]);
  else run("cargo", ["run", "--quiet", "--package", "bindgen-step", "--", wasm, folder, ...flags]);
}

/** `profile` is `release`, `quick` or `dev`. */
export function buildWasm(profile) {
  installWasmTarget();
  // Clippy is the place for warnings. Here they would bury the errors.
  const quiet = profile === "release" ? [] : ["--quiet"];
  const cargoProfile = profile === "release" ? "wasm" : profile;
  run("cargo", [
    "rustc",
    ...quiet,
    "--lib",
    "--crate-type",
    "cdylib",
    "--target",
    WASM_TARGET,
    "--profile",
    cargoProfile,
    "--",
    "-Awarnings",
  ]);

  const compiled = join(targetFolder(), WASM_TARGET, profile === "dev" ? "debug" : cargoProfile, "modelmend.wasm");
  const version = `${profile} ${statSync(compiled).mtimeMs}`;
  if (builtVersion() === version) return;

  bindgen(compiled, profile === "release" ? ["--strip"] : []);
  const wasm = join(folder, "modelmend_bg.wasm");
  writeFileSync(packedWasm, gzipSync(readFileSync(wasm), { level: profile === "release" ? 9 : 1 }).toString("base64"));
  writeFileSync(stamp, version);
}

function builtVersion() {
  return statSync(stamp, { throwIfNoEntry: false }) && readFileSync(stamp, "utf8");
}

/** The profile of the wasm that was built last, if any was. */
export const builtProfile = () => builtVersion()?.split(" ")[0];
