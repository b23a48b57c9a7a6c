// The Reference tab: a short guide to the language of the model, beside the text.
import { languageOf } from "../editor/languages";
import { fill, h, prose } from "../ui/dom";
import { type Section, sectionsFor } from "./sections";

function section({ title, about, rows }: Section) {
  const lines = rows.map(([code, meaning]) =>
    h("div", {}, h("dt", {}, h("pre", {}, code)), h("dd", {}, prose(meaning))),
  );
  return h("section", {}, h("h2", {}, title), about && h("p", { class: "muted" }, prose(about)), h("dl", {}, lines));
}

/** It needs no model, for it is wanted most when the text does not load. */
export class Reference {
  readonly element = h("div", {
    class: "reference",
    tabindex: 0,
    role: "group",
    "aria-label": "Reference",
    hidden: true,
  });
  private extension?: string;

  show(fileName: string) {
    const extension = languageOf(fileName)?.extensions[0] ?? "kripke";
    this.element.hidden = false;
    if (extension === this.extension) return;
    this.extension = extension;
    fill(this.element, sectionsFor(extension).map(section)).scrollTop = 0;
  }
}
