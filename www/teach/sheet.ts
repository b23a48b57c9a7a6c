// The table of a class: a row for each learner and a column for each property, filled in as the marks come.
import type { ExerciseMark, MarkedProperty, Request } from "#wasm";
import { resultBadge } from "../app/exercise";
import { button, note, spacer } from "../ui/controls";
import { fill, h, prose } from "../ui/dom";
import { download } from "../ui/download";
import { count, formatNumber, shorten } from "../ui/format";
import { markClass } from "./marking";
import type { Submission } from "./submissions";

const TONES = { holds: "holds", fails: "fails", unknown: "muted" };

export class Sheet {
  private readonly status = h("div", { class: "actions" });
  private readonly words = h("span", { role: "status" });
  private readonly heading = h("tr");
  private readonly rows: HTMLElement[];
  private readonly marks: ExerciseMark[] = [];
  readonly element: HTMLElement;
  readonly cancel: () => void;

  constructor(
    private readonly exercise: Request,
    private readonly all: Submission[],
    /** Opens an answer, at this property's counterexample if one is given. */
    private readonly onOpen: (submission: Submission, property?: MarkedProperty) => void,
  ) {
    this.rows = all.map(({ file }) => h("tr", {}, h("th", { scope: "row" }, file), h("td", { class: "muted" }, "…")));
    this.head([]);
    const table = h("table", { class: "table sheet" }, h("thead", {}, this.heading), h("tbody", {}, this.rows));
    const box = h("div", { class: "table-box", tabindex: 0, role: "group", "aria-label": "Marks" }, table);
    this.element = h("div", { class: "class-sheet" }, this.status, box);
    const marking = markClass(exercise, all, (index, { mark }) => this.show(index, mark));
    this.cancel = marking.cancel;
    fill(this.status, this.words, spacer(), button("Cancel", marking.cancel));
    this.tally();
    marking.then(({ csv, fault }) => this.finish(csv, fault));
  }

  private head(properties: MarkedProperty[], hasPoints = false) {
    const column = (words: string, title?: string) => h("th", { scope: "col", title }, words);
    const own = ({ text, hidden }: MarkedProperty) => column(`${hidden ? "hidden: " : ""}${shorten(text, 32)}`, text);
    fill(
      this.heading,
      column("Answer"),
      column("Result"),
      properties.map(own),
      hasPoints && column("Points"),
      column("Why"),
    );
  }

  private show(index: number, mark: ExerciseMark) {
    const submission = this.all[index];
    const hasPoints = mark.mostPoints !== 1;
    if (this.marks.push(mark) === 1) this.head(mark.properties, hasPoints);
    const hasTrace = ({ verdict, kind }: MarkedProperty) => verdict === "fails" && kind !== "run";
    const link = (words: string, property?: MarkedProperty, title?: string) =>
      h("button", { type: "button", class: "link", title, onclick: () => this.onOpen(submission, property) }, words);
    const cell = (property: MarkedProperty) =>
      h(
        "td",
        { class: `outcome tone-${TONES[property.verdict]}` },
        hasTrace(property)
          ? link("fails", property, "Open its counterexample")
          : property.verdict.replace("unknown", "–"),
      );
    fill(
      this.rows[index],
      h("th", { scope: "row" }, link(submission.file, mark.properties.find(hasTrace))),
      h("td", {}, resultBadge(mark)),
      mark.properties.map(cell),
      hasPoints && h("td", { class: "number" }, formatNumber(mark.points)),
      h("td", { class: "why" }, prose(mark.reason)),
    );
    this.tally();
  }

  private tally() {
    const { marks, all } = this;
    const solved = marks.filter(({ result }) => result === "pass");
    const flagged = solved.filter(({ flags }) => flags.length > 0).length;
    const done = marks.length < all.length ? `${formatNumber(marks.length)} of ` : "";
    const flags = flagged > 0 ? `, of which ${formatNumber(flagged)} flagged` : "";
    this.words.textContent = `${done}${count(all.length, "answer")} marked: ${formatNumber(solved.length)} solved${flags}.`;
  }

  private finish(csv?: string, fault?: string) {
    const name = `${this.exercise.name.replace(/\.[^.]*$/, "")}-marks.csv`;
    const save = csv ? button("Save as CSV", () => download(name, csv), { kind: "primary" }) : "Stopped.";
    fill(this.status, fault ? note("fails", fault) : [this.words, spacer(), save]);
  }
}
