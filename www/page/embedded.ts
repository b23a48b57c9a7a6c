// The element in someone else's page: where its first text comes from, and the learner's edits of it.
import type { App } from "../app/app";
import { pickFiles } from "../app/files";
import type { Keeper } from "../app/keeper";
import { parseLines } from "../editor/locks";
import { attempt, listDrafts } from "../storage/drafts";
import { decodeLink } from "../storage/link";
import { readWork, type Work } from "../storage/work";
import { iconButton, menu } from "../ui/controls";

/** Takes off the line break after the opening tag, and the indentation of the HTML around the text. */
function dedent(text: string): string {
  const lines = text
    .replace(/^[ \t]*\n/, "")
    .replace(/\n[ \t]+$/, "\n")
    .split("\n");
  const indent = lines.reduce((least, line) => (line.trim() ? Math.min(least, line.search(/\S/)) : least), Infinity);
  return lines.map((line) => line.slice(indent)).join("\n");
}

/** The text inside the element. A child with `data-file` is an extra file. */
export function inlineTexts(element: HTMLElement): Pick<Work, "source" | "files"> {
  const isFile = (node: Node): node is HTMLElement => node instanceof HTMLElement && node.dataset.file !== undefined;
  const nodes = [...element.childNodes].filter((node) => node.nodeType !== Node.COMMENT_NODE);
  const own = nodes.filter((node) => !isFile(node));
  const wrapped = own.filter((node) => node.textContent?.trim());
  const source = (wrapped.length === 1 ? wrapped : own).map((node) => node.textContent).join("");
  const files = nodes.filter(isFile).map((node) => [node.dataset.file, dedent(node.textContent ?? "")]);
  return { source: dedent(source), files: Object.fromEntries(files) };
}

/** The work that the author gave, or a sentence on why it cannot be had. */
export async function authoredWork(element: HTMLElement, isFramed: boolean): Promise<Work | string> {
  if (isFramed) return decodeLink(location.hash.slice(1));
  const src = element.getAttribute("src");
  const texts = inlineTexts(element);
  if (src) {
    const response = await fetch(src).catch(() => undefined);
    const source = response?.ok ? await response.text().catch(() => undefined) : undefined;
    if (source === undefined) return `\`${src}\` could not be loaded${response ? ` (status ${response.status})` : ""}.`;
    texts.source = source;
  }
  const name = element.getAttribute("name") ?? src?.replace(/[?#].*/, "").replace(/.*\//, "") ?? "";
  const options = attempt(() => JSON.parse(element.getAttribute("options") ?? "{}")) ?? null;
  return readWork({ name, ...texts, options }) ?? "The `options` attribute must be a JSON object.";
}

/** `readonly` with no list locks every line. */
export function withLocks(work: Work, list: string | null): Work {
  if (list === null) return work;
  return { ...work, locked: parseLines(list || "1-", work.source.split(/\r\n?|\n/).length) };
}

/** Names one embed on one page. When its author changes the text, old edits of it no longer apply. */
export function scopeOf(element: HTMLElement, { name, source }: Work): string {
  let hash = 0;
  for (let at = 0; at < source.length; at++) hash = (Math.imul(hash, 31) + source.charCodeAt(at)) | 0;
  const place = element.id || [...document.querySelectorAll(element.localName)].indexOf(element);
  return `${location.pathname} ${place} ${name} ${hash}`;
}

/** Opens the learner's last edit of the work, or else the work itself. */
export function openEmbedded(keeper: Keeper, work: Work) {
  const [draft] = listDrafts(keeper.scope);
  keeper.open(draft ? { ...draft.work, view: work.view } : work, draft);
}

export function embedMenu(app: App, keeper: Keeper, authored: () => Work | undefined) {
  function startAgain(work: Work) {
    keeper.open(work);
    keeper.save();
  }
  return menu(
    iconButton("file", "File", () => {}),
    () => {
      keeper.flush();
      const work = authored();
      const earlier = listDrafts(keeper.scope).filter(
        (draft) => draft.id !== keeper.draftId && draft.work.source !== work?.source,
      );
      const restore = earlier.slice(0, 5).map((draft) => {
        const when = new Date(draft.time).toLocaleString([], { dateStyle: "short", timeStyle: "short" });
        return [`Back to my edit of ${when}`, () => startAgain(draft.work)] as const;
      });
      return [
        ["Save", () => keeper.download()],
        ["Open…", () => pickFiles(app, keeper)],
        work && ["Start again", () => startAgain(work)],
        ...restore,
      ];
    },
  );
}
