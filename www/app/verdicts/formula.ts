// A formula as it was parsed, in which every operator and atom is a button for its subformula.
import type { PropertyView } from "#wasm";
import { type Child, h } from "../../ui/dom";
import { shorten } from "../../ui/format";

const MOST_PARTS = 200;

export function formulaButtons(
  { formula, parsed }: PropertyView,
  chosen: number | undefined,
  choose: (id?: number) => void,
) {
  if (formula.length > MOST_PARTS) return h("div", { class: "formula" }, shorten(parsed, 1000));

  function part(id: number, within?: "prefix" | "infix"): Child {
    const { symbol, operands } = formula[id];
    const onclick = () => choose(id === chosen ? undefined : id);
    const class_ = operands.length > 0 && "operator";
    const own = (words: string) =>
      h("button", { type: "button", class: class_, "aria-pressed": id === chosen, onclick }, words);
    const quantified = operands.length === 2 && symbol.match(/^([AE])(.+)/);
    let content: Child;
    let isLoose = false;
    if (operands.length === 0) {
      content = own(symbol);
      isLoose = (within === "prefix" ? /\s/ : /[&|?]|->/).test(symbol);
    } else if (operands.length === 1) content = [own(symbol), symbol === "!" ? "" : " ", part(operands[0], "prefix")];
    else if (quantified) {
      const [left, right] = operands.map((operand) => part(operand, "infix"));
      content = [own(quantified[1]), "[", left, " ", own(quantified[2]), " ", right, "]"];
    } else {
      content = operands.map((operand, at) => [at > 0 && [" ", own(symbol), " "], part(operand, "infix")]);
      isLoose = true;
    }
    const whole = h("span", { class: id === chosen && "chosen" }, content);
    return isLoose && within ? ["(", whole, ")"] : whole;
  }
  return h("div", { class: "formula", role: "group", "aria-label": "The formula as parsed" }, part(0));
}
