// Writes pkg/index.d.ts: the declarations of www/index.ts, with just those of Rust's types that they mention.
import { readFileSync, writeFileSync } from "node:fs";
import ts from "typescript";
import { inRoot } from "./setup.mjs";

const parse = (text) => ts.createSourceFile("types.d.ts", text, ts.ScriptTarget.Latest, true).statements;

export function writeTypes() {
  const rust = parse(readFileSync(inRoot("build/wasm/modelmend.d.ts"), "utf8"));
  const byName = new Map(rust.filter((node) => node.name).map((node) => [node.name.text, node]));
  const { outputText } = ts.transpileDeclaration(readFileSync(inRoot("www/index.ts"), "utf8"), {});
  const wanted = new Set(parse(outputText).filter(ts.isFunctionDeclaration));

  function visit(node) {
    const declaration = ts.isIdentifier(node) && !ts.isPropertySignature(node.parent) && byName.get(node.text);
    if (declaration && !ts.isFunctionDeclaration(declaration)) wanted.add(declaration);
    ts.forEachChild(node, visit);
  }
  // A set's iterator also yields what is added on the way.
  for (const node of wanted) visit(node);
  // A flattened Rust enum is a union, which an interface cannot extend.
  const declarations = [...wanted].map((node) =>
    node
      .getFullText()
      .trim()
      .replace(/^export interface (\w+) extends (\w+) \{/m, "export type $1 = $2 & {"),
  );
  writeFileSync(inRoot("pkg/index.d.ts"), `${declarations.join("\n\n")}\n`);
}
