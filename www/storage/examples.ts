// The examples of www/examples. Each opens with a comment: its title, then what to try.
// The model NAME.ext takes NAME.constraints and NAME.h as extra files, and NAME.OTHER.ext as OTHER.ext.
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

/** The first example leads its language, and exercises come last. */
const rankOf = (name: string) => (name === FIRST_EXAMPLE ? 0 : name.startsWith("exercise-") ? 2 : 1);

export const EXAMPLES: Example[] = Object.entries(files)
  .filter(([name]) => isModel(name) && !stemOf(name).includes("."))
  .sort(([a], [b]) => rankOf(a) - rankOf(b))
  .map(([name, source]) => {
    const [title, blurb] = heading(source);
    const prefix = `${stemOf(name)}.`;
    const companions = Object.entries(files).flatMap(([other, text]) => {
      if (!other.startsWith(prefix)) return [];
      const rest = other.slice(prefix.length);
      return rest.includes(".") ? [[rest, text]] : isModel(other) ? [] : [[other, text]];
    });
    return { title: title || name, blurb, work: { name, source, files: Object.fromEntries(companions), options: {} } };
  });

export const exampleNamed = (name: string) => EXAMPLES.find((example) => example.work.name === name);
