// What the run on show is: why it breaks the property, and which of its branches this is.
import { button, note, segmented, select } from "../../ui/controls";
import { h, refill } from "../../ui/dom";
import { count } from "../../ui/format";
import type { Context } from "../view";
import type { Run } from "./run";
import { type Branch, branchesOf } from "./tree";

const MOST_BUTTONS = 5;

function branchWords({ last, loop }: Branch, index: number) {
  return `${index + 1}: ${count(last.depth, "step")}${loop ? ", loops" : ""}`;
}

export class Heading {
  readonly element = h("div", { class: "trace-heading" });
  private shown: unknown[] = [];

  constructor(
    private readonly context: Context,
    private readonly run: Run,
  ) {}

  render() {
    const { path, loop, trouble } = this.run;
    const facts = [path, loop, trouble, this.context.evidence];
    if (facts.every((fact, index) => fact === this.shown[index])) return;
    this.shown = facts;
    refill(this.element, trouble ? note("caveat", trouble) : path.length > 0 && [this.sentence(), this.branches()]);
  }

  private sentence() {
    const { run } = this;
    const { evidence, property } = this.context;
    const isWitness = evidence !== undefined && evidence === property?.witness;
    if (evidence && evidence === run.evidence && run.path.at(-1)?.evidenceNode !== undefined) {
      const omitted = evidence.omitted > 0 ? ` The first ${count(evidence.omitted, "step")} are left out.` : "";
      return note(
        isWitness ? "holds" : evidence === property?.counterexample ? "fails" : "caveat",
        evidence.why + omitted,
      );
    }
    const isAdrift = run.path[0].frame.choice === undefined && run.path[0].evidenceNode === undefined;
    const back = evidence && button(`Show the ${isWitness ? "witness" : "counterexample"}`, () => run.open(evidence));
    if (isAdrift) return note("muted", "This run starts at the selected state, which is not an initial one.", back);
    return back && h("div", { class: "trace-own" }, back);
  }

  private branches() {
    const { run } = this;
    const branches = branchesOf(run.path[0]);
    if (branches.length < 2) return undefined;
    const choices = branches.map((branch, index) => [branch, branchWords(branch, index)] as const);
    const shown = branches.find(({ last, loop }) => last === run.path.at(-1) && loop === run.loop) ?? branches[0];
    const choose = (branch: Branch) => run.select(branch);
    if (branches.length > MOST_BUTTONS) return select("Branch", choices, shown, choose);
    return h("div", { class: "field" }, h("span", {}, "Branch"), segmented("Branches", choices, shown, choose));
  }
}
