// Sees that no work is lost: every edit goes to a draft, and opening something else starts another.
import { type Draft, DraftWriter } from "../storage/drafts";
import { type Work, withOriginal } from "../storage/work";
import { button, note } from "../ui/controls";
import { fill, h } from "../ui/dom";
import { download } from "../ui/download";
import type { App } from "./app";

/** An edit is stored within this long, even while typing goes on. */
const SAVE_MS = 120;

export class Keeper {
  /** Hears the id of the draft after each save. */
  onSave = (_id: string) => {};
  /** Whether the last edit exists only in this page. */
  isUnstored = false;
  private writer: DraftWriter;
  private timer = 0;
  private readonly warning = h("div", { role: "alert" });

  constructor(
    private readonly app: App,
    public scope: string,
  ) {
    this.writer = new DraftWriter(scope);
    app.panel.append(this.warning);
    app.onEdit = () => {
      this.timer ||= setTimeout(() => this.save(), SAVE_MS);
    };
  }

  get draftId(): string | undefined {
    return this.writer.id;
  }

  /** Shows other work. Its edits go to `draft` if that is given, and otherwise to a new one. */
  open(work: Work, draft?: Draft) {
    this.flush();
    this.writer = new DraftWriter(this.scope, draft);
    // A draft is taken as it is, or an author's own exercise would lock itself on a reload.
    this.app.load(draft ? work : withOriginal(work));
  }

  flush() {
    if (this.timer) this.save();
  }

  save() {
    clearTimeout(this.timer);
    this.timer = 0;
    const outcome = this.writer.write(this.app.work);
    this.isUnstored = outcome !== "stored";
    this.onSave(this.writer.id as string);
    if (outcome === "stored") return void fill(this.warning);
    const sentence = `This browser's storage is ${outcome}, so your edits will not survive a reload.`;
    if (!this.warning.hasChildNodes())
      fill(
        this.warning,
        note(
          "caveat",
          sentence,
          button("Save to a file", () => this.download()),
        ),
      );
  }

  /** Saves the file that is on show. */
  download() {
    const { editor } = this.app;
    download(editor.shown ?? editor.name, editor.text(editor.shown));
    if (editor.extraFiles.length === 0) this.isUnstored = false;
  }
}
