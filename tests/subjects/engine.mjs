// Sends the page's own commands to the built wasm, for what the public calls do not report.
import { readFileSync } from "node:fs";

const built = (name) => new URL(`../../build/wasm/${name}`, import.meta.url);
// The glue has no package.json to say that it is a module.
const glue = await import(`data:text/javascript,${encodeURIComponent(readFileSync(built("modelmend.js"), "utf8"))}`);
glue.initSync({ module: readFileSync(built("modelmend_bg.wasm")) });

export function ask(source, command, options = {}) {
  const session = new glue.Session({ name: "subject.tasks", source, maxSeconds: 600, ...options });
  const job = session.start(command);
  const answer = job.step(Infinity);
  job.free();
  session.free();
  if ("error" in answer) throw new Error(answer.error);
  return answer.ok;
}
