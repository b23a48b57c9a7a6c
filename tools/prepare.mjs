// npm runs this before it packs the project or installs it from a git URL, and both need pkg/.
// It also runs it after `npm install` in a checkout, which should not start a build.
import { realpathSync } from "node:fs";
import { build } from "./build.mjs";
import { root } from "./setup.mjs";

const { npm_command: command, INIT_CWD: from = root } = process.env;
const isOwnInstall = command !== "pack" && command !== "publish" && realpathSync(from) === realpathSync(root);
if (!isOwnInstall) await build();
