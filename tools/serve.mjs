// A static file server on localhost, for `npm start` and the tests. It sends no special headers.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };

/** Serves `folder` at the path `under`, and `pages` (`{path: text}`) beside it. Port 0 is any free port. */
export async function serve(folder, { port = 0, under = "/", pages = {} } = {}) {
  async function find(path) {
    if (Object.hasOwn(pages, path)) return pages[path];
    if (!path.startsWith(under) || /[/\\]\./.test(path)) throw new Error("not served");
    return readFile(join(folder, path.slice(under.length)));
  }
  const server = createServer(async (request, response) => {
    try {
      const path = decodeURIComponent(new URL(request.url, "http://localhost").pathname).replace(/\/$/, "/index.html");
      const body = await find(path);
      response.writeHead(200, { "content-type": `${TYPES[extname(path)] ?? "text/plain"}; charset=utf-8` }).end(body);
    } catch {
      response.writeHead(404).end("Not found");
    }
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}${under}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
