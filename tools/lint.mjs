// `npm run lint` runs Biome and strict tsc. tsc needs the types that the wasm build writes.
import { installPackages, runTool } from "./setup.mjs";
import { buildWasm, builtProfile } from "./wasm.mjs";

installPackages();
buildWasm(builtProfile() ?? "dev");
runTool("@biomejs/biome/bin/biome", ["ci", "--error-on-warnings"]);
runTool("typescript/bin/tsc", []);
