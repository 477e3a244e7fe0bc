// Opens a pad with no network, from the copy that static/js/pad.js keeps. While the site answers, it changes nothing.
const CACHE = "upcard-pads";
const PAD = /^\/matches\/\d+\/([ab]\/)?pad\/$/;
const WAY_TO_A_PAD = /^\/(p\/([^/]+\/)?|players\/\d+\/next\/)$/;
const PATIENCE_MS = 5000;

self.addEventListener("install", () => self.skipWaiting());
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));

async function latestPad() {
  const kept = await (await caches.open(CACHE)).keys();
  const latest = kept.filter(({ url }) => PAD.test(new URL(url).pathname)).pop();
  return latest && Response.redirect(latest.url);
}

async function answer(request, copy) {
  const fresh = fetch(request);
  fresh.catch(() => {});
  const kept = await copy;
  if (!kept) return fresh;
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, kept));
  return Promise.race([fresh.then((response) => (response.status < 500 ? response : kept)).catch(() => kept), late]);
}

self.addEventListener("fetch", (event) => {
  const { request } = event;
  const path = new URL(request.url).pathname;
  const opening = request.mode === "navigate";
  if (request.method !== "GET") return;
  if (opening ? PAD.test(path) : path.startsWith("/static/")) {
    event.respondWith(answer(request, caches.match(path, { cacheName: CACHE, ignoreVary: true })));
  } else if (opening && WAY_TO_A_PAD.test(path)) {
    event.respondWith(fetch(request).catch(async () => (await latestPad()) ?? Response.error()));
  }
});
