// The one palette, for CSS and canvas alike. Its hues follow Okabe and Ito's colour-blind-safe set,
// and colour never carries a meaning alone: an icon, a dash or a weight goes with it.

/** Each colour in the light theme and the dark. In CSS, `failsSoft` is `var(--fails-soft)`. */
const COLOURS = {
  paper: ["#ffffff", "#14171d"],
  panel: ["#f6f7f9", "#1b1f27"],
  hover: ["#eceef2", "#262c37"],
  line: ["#dfe3e9", "#2e3542"],
  /** Edges and outlines that mean nothing special. */
  edge: ["#8791a1", "#727e92"],
  muted: ["#586274", "#9da8ba"],
  ink: ["#1a2130", "#e6eaf1"],
  /** The cursor, the selection and the main action. */
  accent: ["#1f5fd0", "#7fb0ff"],
  accentSoft: ["#e6eefc", "#1c2c48"],
  /** What holds, and what a repair adds. */
  holds: ["#007356", "#4fd1a5"],
  holdsSoft: ["#e0f4ec", "#14332c"],
  /** What fails, a counterexample, and what a repair removes. */
  fails: ["#b93c0b", "#ff9166"],
  failsSoft: ["#fdece4", "#3b221b"],
  /** A caveat, a warning, a suspect, a changed value. */
  caveat: ["#855c00", "#f0c24f"],
  caveatSoft: ["#fdf3d5", "#372e15"],
  /** Where a chosen subformula is true, and other marks that the user asked for. */
  mark: ["#8a3fb0", "#d5a0f5"],
  markSoft: ["#f1e2fa", "#372447"],
  series0: ["#0072b2", "#56b4e9"],
  series1: ["#c77c00", "#e69f00"],
  series2: ["#009e73", "#3ccfa0"],
  series3: ["#b8578f", "#e394c1"],
  series4: ["#d55e00", "#ff8a4d"],
  series5: ["#5b54c9", "#a19bff"],
  series6: ["#7c7a00", "#d9d04b"],
  series7: ["#586274", "#9da8ba"],
} as const;

/** A name from the palette, or any CSS colour. */
export type Colour = keyof typeof COLOURS | (string & {});

export const SANS = 'Inter, system-ui, -apple-system, "Segoe UI", Roboto, sans-serif';
export const MONO = 'ui-monospace, SFMono-Regular, Menlo, Consolas, "DejaVu Sans Mono", monospace';

/** The colour of the nth process, line or slice of a chart. */
export const series = (index: number): Colour => `series${index % 8}`;

const isNamed = (colour: string): colour is keyof typeof COLOURS => Object.hasOwn(COLOURS, colour);
const variable = (name: string) => `--${name.replace(/[A-Z]/, (capital) => `-${capital.toLowerCase()}`)}`;

export const resolveColour = (colour: Colour, isDark: boolean) => (isNamed(colour) ? COLOURS[colour][+isDark] : colour);
export const cssColour = (colour: Colour) => (isNamed(colour) ? `var(${variable(colour)})` : colour);

function declarations(isDark: boolean) {
  const colours = Object.entries(COLOURS).map(([name, pair]) => `${variable(name)}:${pair[+isDark]};`);
  return `${colours.join("")}color-scheme:${isDark ? "dark" : "light"};`;
}

export const themeStyles = `.app{--sans:${SANS};--mono:${MONO};${declarations(false)}}.app.dark{${declarations(true)}}`;
