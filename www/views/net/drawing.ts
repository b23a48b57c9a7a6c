// A net and its marking as a graph to draw.
import type { NetAnalysis, NetArc, NetMarking, NetNode, NetStructure } from "#wasm";
import { type Box, centreOf, clamp, type Point } from "../../draw/geometry";
import type { Graph, GraphEdge, GraphNode } from "../../draw/graph";
import type { Painter } from "../../draw/painter";
import { count, formatNumber, shorten } from "../../ui/format";

/** Where the dots of one to five plain tokens go. */
const DOTS = [
  [],
  [[0, 0]],
  [
    [-1, 0],
    [1, 0],
  ],
  [
    [0, -1],
    [-1, 0.8],
    [1, 0.8],
  ],
  [
    [-1, -1],
    [1, -1],
    [-1, 1],
    [1, 1],
  ],
  [
    [-1.25, -1.25],
    [1.25, -1.25],
    [0, 0],
    [-1.25, 1.25],
    [1.25, 1.25],
  ],
];
/** The distance between neighbours at which their names fit. */
const ROOMY = 84;

export const placeId = (net: NetStructure, index: number) => `place ${net.places[index].name}`;
export const transitionId = (net: NetStructure, index: number) => `transition ${net.transitions[index].name}`;

/** The file's coordinates, spread out if they are tight. There are none to use if any is missing or many coincide. */
export function positionsOf({ places, transitions }: NetStructure): Map<NetNode, Point> | undefined {
  const nodes = [...places, ...transitions];
  const points = nodes.flatMap(({ position }) => (position ? { x: position[0], y: position[1] } : []));
  if (points.length < nodes.length || new Set(points.map(({ x, y }) => `${x} ${y}`)).size < 0.9 * nodes.length)
    return undefined;
  const nearest = points.map((a) => Math.min(...points.map((b) => Math.hypot(a.x - b.x, a.y - b.y) || Infinity)));
  const scale = clamp(ROOMY / nearest.sort((a, b) => a - b)[nearest.length >> 2], 1, 4);
  return new Map(nodes.map((node, index) => [node, { x: points[index].x * scale, y: points[index].y * scale }]));
}

function drawTokens(painter: Painter<unknown>, box: Box, tokens: number) {
  const { x, y } = centreOf(box);
  if (tokens >= DOTS.length)
    return painter.text(String(tokens), x, y, {
      bold: true,
      size: tokens > 999 ? 10 : 14,
      align: "center",
      maxWidth: box.width - 2,
    });
  for (const [dx, dy] of DOTS[tokens])
    painter.circle({ x: x + 6 * dx, y: y + 6 * dy }, tokens === 1 ? 5.5 : 4, { fill: "ink" });
}

function placeNode(
  { name, detail }: NetNode,
  tokens: NetMarking["tokens"][number],
  bound: string,
): Omit<GraphNode, "id"> {
  const total = tokens.reduce((sum, [, number]) => sum + number, 0);
  const multiset = tokens
    .slice(0, 40)
    .map(([colour, number]) => (number > 1 ? `${number}\`${colour}` : colour))
    .join(", ");
  const look = { stroke: total > 0 ? "ink" : "edge", width: 1.5 };
  if (!detail) {
    const decorate = (painter: Painter<unknown>, box: Box) => drawTokens(painter, box, total);
    return {
      ...look,
      shape: "circle",
      size: { width: 40, height: 40 },
      caption: name,
      decorate,
      tooltip: `${name}: ${count(total, "token")}${bound}`,
    };
  }
  const width = clamp(44 + 8.5 * name.length, 116, 220);
  return {
    ...look,
    shape: "ellipse",
    size: { width, height: 58 },
    fill: total > 0 ? "accentSoft" : "paper",
    label: name,
    lines: [shorten(multiset, Math.floor(width / 6.4)) || "–"],
    badge: total > 0 ? formatNumber(total) : undefined,
    badgeColour: "accent",
    tooltip: `${name} (${detail}): ${multiset || "empty"}${bound}`,
  };
}

function transitionNode(
  { name, detail }: NetNode,
  isEnabled: boolean,
  isDead: boolean,
  isCompact: boolean,
): Omit<GraphNode, "id"> {
  const look = isEnabled
    ? { fill: "holdsSoft", stroke: "holds", width: 2.5 }
    : { fill: "panel", dash: isDead ? [4, 3] : undefined };
  const words = isCompact
    ? { caption: name, size: { width: 26, height: 26 } }
    : { label: name, lines: detail ? [`[${detail}]`] : [] };
  const status = isEnabled ? "click to fire" : isDead ? "dead, as no reachable marking enables it" : "not enabled";
  return { ...look, ...words, shape: "box", tooltip: `${name}: ${status}` };
}

function arcEdge(net: NetStructure, { place, transition, kind, label }: NetArc): GraphEdge {
  const [from, to] = [placeId(net, place), transitionId(net, transition)];
  if (kind === "out") return { from: to, to: from, label };
  if (kind === "read")
    return { from, to, label, undirected: true, tooltip: "Read arc: needs the tokens, and leaves them" };
  if (kind === "reset") return { from, to, label: "reset", dash: [5, 4], tooltip: "Reset arc: empties the place" };
  if (kind === "inhibitor")
    return { from, to, label, head: "ring", tooltip: `Inhibitor arc: needs fewer than ${label || 1}` };
  return { from, to, label };
}

export function boundWords({ bounds, complete, unbounded }: NetAnalysis, place: number): string {
  if (unbounded?.places.includes(place)) return "unbounded";
  const [least, most] = bounds[place].map(formatNumber);
  return complete ? (least === most ? `always ${most}` : `${least} to ${most}`) : `reaches ${most} or more`;
}

export function graphOf(
  net: NetStructure,
  marking: NetMarking,
  positions?: Map<NetNode, Point>,
  analysis?: NetAnalysis,
): Graph {
  const enabled = new Set(marking.enabled);
  const isCompact = net.places.every(({ detail }) => !detail) && net.transitions.every(({ detail }) => !detail);
  const places = net.places.map((place, index) => {
    const node = placeNode(place, marking.tokens[index], analysis ? ` (${boundWords(analysis, index)})` : "");
    const growth = analysis?.unbounded?.places.includes(index) && {
      badge: "∞",
      badgeColour: "caveat",
      stroke: "caveat",
    };
    return { ...node, ...growth, id: placeId(net, index), at: positions?.get(place) };
  });
  const transitions = net.transitions.map((transition, index) => {
    const isDead = analysis?.complete === true && !analysis.fires[index];
    return {
      ...transitionNode(transition, enabled.has(index), isDead, isCompact),
      id: transitionId(net, index),
      at: positions?.get(transition),
    };
  });
  return { nodes: [...places, ...transitions], edges: net.arcs.map((arc) => arcEdge(net, arc)) };
}
