// A whole piece of work in a URL's fragment: `v1.`, then its JSON, deflated, in URL-safe base 64.
import { MOST_BYTES, readWork, type Work } from "./work";

const VERSION = 1;
/** JSON's escapes can double a text. */
const MOST_JSON = 2 * MOST_BYTES;

export const isLink = (fragment: string) => /^v\d+\./.test(fragment);

export async function encodeLink(work: Work): Promise<string> {
  const packed = new Blob([JSON.stringify(work)]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return `v${VERSION}.${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/** Gives nothing once the text passes the limit, so that a small link cannot fill the memory. */
async function inflate(base64: string): Promise<string | undefined> {
  const bytes = Uint8Array.from(atob(base64.replaceAll("-", "+").replaceAll("_", "/")), (char) => char.charCodeAt(0));
  // A piece at a time, since a browser inflates all that it is given at once.
  let at = 0;
  const pieces = new ReadableStream({
    pull(stream) {
      if (at < bytes.length) stream.enqueue(bytes.slice(at, at + 4096));
      else stream.close();
      at += 4096;
    },
  });
  const reader = pieces.pipeThrough(new DecompressionStream("deflate")).getReader();
  const chunks = [];
  let length = 0;
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    length += read.value.length;
    if (length > MOST_JSON) return void reader.cancel();
    chunks.push(read.value);
  }
  return new Blob(chunks).text();
}

/** Gives the work, or a sentence on why there is none. */
export async function decodeLink(fragment: string): Promise<Work | string> {
  const damaged = "This link is damaged, perhaps cut short when it was copied.";
  const [, version, data] = fragment.match(/^v(\d+)\.([\w-]*)/) ?? [];
  if (Number(version) > VERSION) return "This link was made by a newer version of modelmend.";
  try {
    const json = await inflate(data);
    return json === undefined
      ? "This link holds more than the limit of 32 MiB."
      : (readWork(JSON.parse(json)) ?? damaged);
  } catch {
    return damaged;
  }
}
