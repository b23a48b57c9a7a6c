// The examples of www/examples. Each opens with a comment: its title, then what to try.
// A file that is not a model, such as NAME.constraints, goes with the model of the same stem.
import files from "built:examples";
import { extensionOf, languageOf } from "../editor/languages";
import type { Work } from "./work";

export interface Example {
  title: string;
  blurb: string;
  work: Work;
}

export const FIRST_EXAMPLE = "oven.kripke";

const stemOf = (name: string) => name.replace(/\.[^.]*$/, "");
export const isModel = (name: string) =>
  languageOf(name)?.extensions[0] === extensionOf(name) && !name.endsWith(".constraints");

function heading(source: string): [title: string, blurb: string] {
  const text = source.replace(/^<\?xml.*?>\s*/, "");
  const comment = text.match(/^\/\*[\s\S]*?\*\/|^<!--[\s\S]*?-->|^((--|\/\/).*\n)+/)?.[0] ?? "";
  const lines = comment
    .split("\n")
    .map((line) => line.replace(/^\s*(<!--|\/\*+|--(?!>)|\/\/|\*(?!\/))|(\*\/|-->)\s*$/g, "").trim());
  const [title = "", ...rest] = lines.join("\n").trim().split("\n");
  return [title.replace(/\.$/, ""), rest.join("\n").trim().split("\n\n")[0].replaceAll("\n", " ")];
}

export const EXAMPLES: Example[] = Object.entries(files)
  .filter(([name]) => isModel(name))
  .map(([name, source]) => {
    const [title, blurb] = heading(source);
    const companions = Object.entries(files).filter(([other]) => !isModel(other) && stemOf(other) === stemOf(name));
    return { title: title || name, blurb, work: { name, source, files: Object.fromEntries(companions), options: {} } };
  });

export const exampleNamed = (name: string) => EXAMPLES.find((example) => example.work.name === name);
