// A graph without its picture: as a table, and as DOT.
import { table } from "../../ui/controls";
import { h } from "../../ui/dom";
import { dotString } from "../../ui/download";
import { resolveColour } from "../../ui/theme";
import type { Style } from "../painter";
import type { Graph, GraphNode } from "./types";

const nameOf = (node: GraphNode) => node.label || node.caption || node.lines?.join(", ") || node.id;

export function graphTable(caption: string, { nodes, edges }: Graph, onPick?: (node: GraphNode) => void) {
  const names = new Map(nodes.map((node) => [node.id, nameOf(node)]));
  const targets = new Map(nodes.map((node) => [node.id, [] as string[]]));
  for (const { from, to, label } of edges) targets.get(from)?.push(`${names.get(to)}${label ? ` (${label})` : ""}`);
  const rows = nodes.map((node) => {
    const name = nameOf(node);
    const tooltip = typeof node.tooltip === "string" && node.tooltip;
    const details = [node.initial && "initial", ...(node.lines ?? []), node.caption, node.badge, tooltip];
    return [
      onPick ? h("button", { type: "button", class: "link", onclick: () => onPick(node) }, name) : name,
      details.filter((detail) => detail && detail !== name).join(", "),
      targets.get(node.id)?.join(", "),
    ];
  });
  return table(caption, ["Node", "Details", "Leads to"], rows);
}

function attributes(label: string, { stroke, fill, width, dash }: Style, more: (string | false | undefined)[]): string {
  const colour = (name: string) => dotString(resolveColour(name, false));
  const styles = [fill && "filled", dash && "dashed"].filter(Boolean).join(",");
  const all = [
    `label=${dotString(label)}`,
    stroke && `color=${colour(stroke)}`,
    fill && `fillcolor=${colour(fill)}`,
    width && `penwidth=${width}`,
    styles && `style="${styles}"`,
    ...more,
  ];
  return `[${all.filter(Boolean).join(", ")}]`;
}

export function graphDot({ nodes, edges, groups = [] }: Graph): string {
  const names = new Map(nodes.map((node, index) => [node.id, `n${index}`]));
  const lines = nodes.flatMap((node, index) => {
    const label = [node.label, ...(node.lines ?? []), node.caption].filter(Boolean).join("\n");
    const shape = !node.shape || node.shape === "round" ? "box" : node.shape;
    const own = `n${index} ${attributes(label, node, [`shape=${shape}`, node.double && "peripheries=2"])}`;
    return node.initial ? [own, `start${index} [shape=point]`, `start${index} -> n${index}`] : own;
  });
  for (const [index, group] of groups.entries()) {
    const members = nodes.filter((node) => node.group === group.id).map((node) => names.get(node.id));
    lines.push(`subgraph cluster${index} { label=${dotString(group.label)}; ${members.join("; ")} }`);
  }
  for (const edge of edges) {
    const style = attributes(edge.label ?? "", edge, [edge.undirected && "dir=none"]);
    lines.push(`${names.get(edge.from)} -> ${names.get(edge.to)} ${style}`);
  }
  return `digraph {\n${lines.map((line) => `  ${line};\n`).join("")}}\n`;
}
