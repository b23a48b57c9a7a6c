// The paper's Figure 6: goals reached against searches, with a band over seeds, the plateau and the exact count.
import type { NayoCurve } from "#wasm";
import { drawAxes } from "../../draw/axes";
import type { Size } from "../../draw/geometry";
import { measure, type Painter } from "../../draw/painter";
import { formatNumber } from "../../ui/format";

export interface Plotted {
  curve: NayoCurve;
  /** How many searches are drawn so far. */
  shown: number;
  seed: number;
  seeds: number;
  plateau?: number;
  /** The goals that exhaustive search reaches, if it finished. */
  exact?: number;
}

const KEY = { size: 11.5, colour: "muted" };
const BAND = { fill: "series0", opacity: 0.18 };
const CURVE = { stroke: "series0", width: 2.25 };
const EXACT = { stroke: "holds", width: 1.5, dash: [6, 5] };
/** Keeps the last tick clear of the buttons that float over the canvas. */
const TOOLS = 16;
const MOST_POINTS = 600;
const MOST_HITS = 150;

/** At most `most` numbers from 1 to `last`, evenly spread, with both ends. */
function spread(last: number, most: number): number[] {
  const length = Math.min(last, most);
  return Array.from({ length }, (_, at) => (length === 1 ? 1 : 1 + Math.round((at * (last - 1)) / (length - 1))));
}

/** The key is painted, so that an exported picture has it too. Gives its height. */
function drawKey(painter: Painter<number>, { seed, seeds, exact }: Plotted, width: number): number {
  let [x, y] = [16, 16];
  function entry(words: string, sample: () => void) {
    const length = 28 + measure(words, KEY);
    if (x > 16 && x + length > width - 8) [x, y] = [16, y + 18];
    sample();
    painter.text(words, x + 28, y, KEY);
    x += length + 20;
  }
  entry(`Seed ${seed}`, () => painter.path(`M${x} ${y}h20`, CURVE));
  entry(`Range over ${seeds} seeds`, () =>
    painter.rect({ x, y: y - 5, width: 20, height: 10 }, { ...BAND, radius: 2 }),
  );
  if (exact !== undefined)
    entry(`Exhaustive search: ${formatNumber(exact)}`, () => painter.path(`M${x} ${y}h20`, EXACT));
  return y + 8;
}

/** A target is the number of a search, from 1. */
export function drawPlot(painter: Painter<number>, size: Size, plotted: Plotted) {
  const { curve, shown, plateau, exact } = plotted;
  const top = drawKey(painter, plotted, size.width);
  const highest = Math.max(curve.most.at(-1) ?? 1, exact ?? 0);
  const { area, x, y } = drawAxes(
    painter,
    { x: 0, y: top, width: size.width, height: size.height - top - TOOLS },
    { min: 0, max: Math.max(1, curve.reached.length), title: "Random searches", integer: true, exact: true },
    { min: 0, max: highest * 1.04, title: "Goals reached", integer: true },
  );
  const searches = spread(shown, MOST_POINTS);
  const along = (counts: number[]) => [
    { x: x(0), y: y(0) },
    ...searches.map((at) => ({ x: x(at), y: y(counts[at - 1]) })),
  ];
  painter.polygon([...along(curve.most), ...along(curve.least).reverse()], BAND);
  painter.line(along(curve.reached), CURVE);
  if (exact !== undefined) painter.path(`M${area.x} ${y(exact)}h${area.width}`, EXACT);

  if (plateau !== undefined && plateau <= shown) {
    const point = { x: x(plateau), y: y(curve.reached[plateau - 1]) };
    const base = area.y + area.height;
    painter.line([point, { x: point.x, y: base }], { stroke: "muted", dash: [2, 4] });
    painter.circle(point, 4.5, { fill: "series0", stroke: "paper", width: 2 });
    painter.text(`Plateau from search ${formatNumber(plateau)}`, point.x + 8, base - 14, { bold: true, halo: true });
  }
  const width = area.width / Math.min(curve.reached.length, MOST_HITS);
  for (const at of spread(shown, MOST_HITS)) painter.hit({ ...area, x: x(at) - width / 2, width }, at);
}
