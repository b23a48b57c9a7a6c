// Drafts in the browser's storage, one entry each. What cannot be stored is kept for as long as the page lives.
import { readWork, type Work } from "./work";

export interface Draft {
  id: string;
  /** Where it was written: empty for the playground, and otherwise the name of one embed on one page. */
  scope: string;
  time: number;
  work: Work;
}

const PREFIX = "modelmend.draft.";
const unstored = new Map<string, string>();

/** Any use of storage throws where it is blocked. */
export function attempt<Value>(use: () => Value): Value | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}

const entryOf = (id: string) => unstored.get(id) ?? attempt(() => localStorage.getItem(PREFIX + id)) ?? undefined;

export function readDraft(id: string): Draft | undefined {
  const entry = attempt(() => JSON.parse(entryOf(id) ?? ""));
  const work = readWork(entry?.work);
  return work && { id, scope: String(entry.scope ?? ""), time: Number(entry.time) || 0, work };
}

/** The newest first. */
export function listDrafts(scope: string): Draft[] {
  const keys = attempt(() => Object.keys(localStorage)) ?? [];
  const ids = new Set([
    ...unstored.keys(),
    ...keys.filter((key) => key.startsWith(PREFIX)).map((key) => key.slice(PREFIX.length)),
  ]);
  const drafts = [...ids].flatMap((id) => readDraft(id) ?? []);
  return drafts.filter((draft) => draft.scope === scope).sort((a, b) => b.time - a.time);
}

export function deleteDraft(id: string) {
  unstored.delete(id);
  attempt(() => localStorage.removeItem(PREFIX + id));
}

/** Writes one line of edits. If another tab has written to its draft meanwhile, it goes on in a new one. */
export class DraftWriter {
  id?: string;
  private written?: string;

  constructor(
    private readonly scope: string,
    draft?: Draft,
  ) {
    this.id = draft?.id;
    this.written = draft && entryOf(draft.id);
  }

  write(work: Work): "stored" | "full" | "blocked" {
    if (this.id === undefined || entryOf(this.id) !== this.written)
      this.id = crypto.getRandomValues(new Uint32Array(2)).join("-");
    this.written = JSON.stringify({ version: 1, scope: this.scope, time: Date.now(), work });
    try {
      localStorage.setItem(PREFIX + this.id, this.written);
      unstored.delete(this.id);
      return "stored";
    } catch (error) {
      unstored.set(this.id, this.written);
      return (error as Error).name === "QuotaExceededError" ? "full" : "blocked";
    }
  }
}
