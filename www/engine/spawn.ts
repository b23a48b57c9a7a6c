// Workers made from text. A classic worker from a blob is the one kind that starts from file://,
// from another origin and in a sandboxed iframe alike.

const urls = new Map<string, string>();

export function spawn(script: string): Worker {
  const url = urls.get(script) ?? URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
  urls.set(script, url);
  return new Worker(url);
}
