// The site's service worker. It asks the network first, so a new release arrives on the next visit,
// and answers from its last copy when the network is down or silent. Drafts are not in its cache.

const FILES = ["./", "index.html", "embed.js", "lesson.html"].map((file) => new URL(file, self.location).href);
const CACHE = `modelmend ${self.registration.scope}`;
const PATIENCE_MS = 3000;

async function refresh(url) {
  const response = await fetch(url, { cache: "no-cache" });
  if (!response.ok) throw new Error(`${url}: status ${response.status}`);
  // Some hosts redirect index.html to its folder, and a redirected response may not answer a navigation.
  const plain = new Response(response.body, response);
  const copy = plain.clone();
  const stored = caches.open(CACHE).then((cache) => cache.put(url, copy));
  return { response: plain, stored };
}

async function answer(event, url) {
  const fresh = refresh(url);
  event.waitUntil(fresh.then(({ stored }) => stored).catch(() => {}));
  const kept = await caches.match(url, { cacheName: CACHE });
  const response = fresh.then((result) => result.response);
  if (!kept) return response.catch(() => fetch(event.request));
  return Promise.race([response.catch(() => kept), new Promise((done) => setTimeout(done, PATIENCE_MS, kept))]);
}

self.addEventListener("install", (event) => {
  self.skipWaiting();
  event.waitUntil(Promise.allSettled(FILES.map(async (url) => (await refresh(url)).stored)));
});

self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));

self.addEventListener("fetch", (event) => {
  const url = event.request.url.replace(/[?#].*/, "");
  if (event.request.method === "GET" && FILES.includes(url)) event.respondWith(answer(event, url));
});
