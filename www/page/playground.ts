// The element as a whole page: its header, and the address bar, which says what is open.
import type { App } from "../app/app";
import { pickFiles } from "../app/files";
import type { Keeper } from "../app/keeper";
import { attempt, type Draft, listDrafts, readDraft } from "../storage/drafts";
import { EXAMPLES, type Example, exampleNamed, FIRST_EXAMPLE } from "../storage/examples";
import { decodeLink, encodeLink, isLink } from "../storage/link";
import { button, iconButton, menu, note, spacer } from "../ui/controls";
import { showDialog } from "../ui/dialog";
import { fill, h, svg } from "../ui/dom";
import { draftCards, exampleCards } from "./gallery";
import { embedPanel, linkPanel } from "./share";

/** In session storage, the draft that this tab is editing. */
const OWN_DRAFT = "modelmend.open";
const BLANK = "S = {s1:p, s2:q}\nR = {s1:s2, s2:s1;s2}\n\nSPEC AG (p -> AF q)\n";

function logo() {
  const ring = (cx: number, cy: number, fill: string) => svg("circle", { cx, cy, r: 3.6, fill });
  const edges = svg("path", { d: "M5 18L12 6l7 12z", fill: "none", stroke: "var(--edge)", "stroke-width": 1.6 });
  const rings = [ring(12, 6, "var(--accent)"), ring(5, 18, "var(--fails)"), ring(19, 18, "var(--holds)")];
  return svg("svg", { viewBox: "0 0 24 24", width: 22, height: 22, "aria-hidden": "true" }, edges, rings);
}

export class Playground {
  private readonly linkNote = h("div", { role: "alert" });

  constructor(
    private readonly app: App,
    private readonly keeper: Keeper,
    toggleTheme: () => void,
  ) {
    app.element.prepend(this.header(toggleTheme));
    app.panel.append(this.linkNote);
    keeper.onSave = (id) => this.remember(id);
    addEventListener("hashchange", () => this.follow());
    addEventListener("beforeunload", (event) => {
      keeper.flush();
      if (keeper.isUnstored) event.preventDefault();
    });
    addEventListener("keydown", (event) => {
      const action = { s: () => keeper.download(), o: () => pickFiles(app, keeper) }[event.key];
      if (!action || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      action();
    });
  }

  /** Opens what the address names, or else this tab's draft, the newest draft, or the first example. */
  async start() {
    if (await this.follow()) return;
    const draft = readDraft(attempt(() => sessionStorage.getItem(OWN_DRAFT)) ?? "") ?? listDrafts("")[0];
    if (draft) this.keeper.open(draft.work, draft);
    else this.keeper.open((exampleNamed(FIRST_EXAMPLE) ?? EXAMPLES[0]).work);
  }

  /** Says whether the address named something that could be opened. */
  private async follow(): Promise<boolean> {
    const fragment = location.hash.slice(1);
    const work = isLink(fragment) ? await decodeLink(fragment) : exampleNamed(fragment)?.work;
    const dismiss = iconButton("cross", "Dismiss", () => fill(this.linkNote));
    fill(this.linkNote, typeof work === "string" && note("fails", work, dismiss));
    if (typeof work !== "object") return false;
    this.keeper.open(work);
    return true;
  }

  private setFragment(fragment: string) {
    if (location.hash.slice(1) === fragment) return;
    attempt(() => history.replaceState(null, "", location.href.replace(/#.*|$/, fragment && `#${fragment}`)));
  }

  /** From now on a reload brings this draft back, and not the link or example that it began as. */
  private remember(id: string) {
    attempt(() => sessionStorage.setItem(OWN_DRAFT, id));
    if (!this.keeper.isUnstored) this.setFragment("");
  }

  private header(toggleTheme: () => void) {
    const { app, keeper } = this;
    const file = menu(
      button("File", () => {}, { icon: "file", kind: "quiet" }),
      () => [
        ["New", () => this.create()],
        ["Open…", () => pickFiles(app, keeper)],
        ["Save", () => keeper.download()],
        ["Drafts…", () => this.showDrafts()],
      ],
    );
    const share = async () => {
      const fragment = await encodeLink(app.place);
      showDialog(app.element, "Share", "plain", () => linkPanel(fragment));
    };
    const embed = () => showDialog(app.element, "Embed", "plain", () => embedPanel(app.place, app.pane.offered));
    return h(
      "header",
      { class: "header" },
      h("h1", {}, logo(), "modelmend"),
      button("Examples", () => this.showExamples(), { icon: "grid", kind: "quiet" }),
      file,
      spacer(),
      button("Embed", embed, { icon: "code", kind: "quiet" }),
      button("Share", share, { icon: "link", kind: "quiet" }),
      iconButton("theme", "Switch between light and dark", toggleTheme),
    );
  }

  private create() {
    this.keeper.open({ name: "model.kripke", source: BLANK, files: {}, options: {} });
    this.keeper.save();
  }

  private showExamples() {
    showDialog(this.app.element, "Examples", "wide", (close) =>
      exampleCards(({ work }: Example) => {
        close();
        this.keeper.open(work);
        this.setFragment(work.name);
      }),
    );
  }

  private showDrafts() {
    this.keeper.flush();
    showDialog(this.app.element, "Drafts", "wide", (close) =>
      draftCards(listDrafts(""), (draft: Draft) => {
        close();
        this.keeper.open(draft.work, draft);
        this.remember(draft.id);
      }),
    );
  }
}
