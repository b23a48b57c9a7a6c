// Steps in words, also in languages whose steps have no names.
import type { SimulatorFrame, StateView, SubformulaView } from "#wasm";
import { stateLines, stepWords } from "../../ui/state";
import type { Model } from "../view";
import type { Loop, RunNode } from "./tree";

type Move = Pick<SimulatorFrame, "step" | "state">;

/** Of more inputs than this, those that are false or zero go unsaid. */
export const FEW_INPUTS = 6;

const assignment = ([name, value]: [string, unknown]) =>
  value === true ? name : value === false ? `!${name}` : `${name} = ${value}`;

/** The values that differ from those `before`. */
export function changeWords(state: StateView, before?: StateView): string {
  if (!before) return state.name ?? stateLines(state, undefined, { lines: 1, width: 80 }).join("");
  const changes = Object.entries(state.values).filter(([name, value]) => before.values[name] !== value);
  return changes.slice(0, 12).map(assignment).join(", ") || "no change";
}

/** What was done, without who did it. */
export function actionWords({ step, state }: Move, before?: StateView): string {
  const all = Object.entries(step?.inputs ?? {});
  const told = all.length > FEW_INPUTS ? all.filter(([, value]) => value !== false && value !== 0) : all;
  const inputs = told.map(assignment).join(", ") || (all.length > 0 && "no input is set");
  const named = [step?.action, inputs].filter(Boolean).join(" · ");
  return named || (state.name && before ? `to ${state.name}` : changeWords(state, before));
}

export function moveWords(move: Move, before?: StateView): string {
  const [process, action] = [move.step?.process, actionWords(move, before)];
  // A net's `run(r1)` already says who runs.
  return process &&
    action
      .match(/\((.*)\)$/)?.[1]
      .split(", ")
      .includes(process)
    ? action
    : stepWords({ process, action });
}

export const nodeWords = ({ frame, parent }: RunNode) =>
  parent ? moveWords(frame, parent.frame.state) : frame.state.name ? `start in ${frame.state.name}` : "start";

/** The step that closes the loop on show, if there is one. */
export function loopWords({ loop, path }: { loop?: Loop; path: readonly RunNode[] }): string {
  if (!loop) return "";
  if (!loop.step) return "stays here for ever";
  return `${moveWords({ step: loop.step, state: loop.to.frame.state }, path.at(-1)?.frame.state)}, back to step ${loop.to.depth}`;
}

/** A subformula as the user wrote it, on one line. */
export function partWords({ symbol, operands, span }: SubformulaView, { request }: Model): string {
  const written = operands.length > 0 && !span.file ? request.source.slice(span.from, span.to) : symbol;
  return written.replace(/\s+/g, " ");
}
