// Opens a pad from the copy that static/js/pad.js keeps, by its own address or by a card, when there is no network or the
// site fails or hangs. While the site answers, it changes nothing.
const CACHE = "upcard-pads";
const PAD = /^\/matches\/\d+\/([ab]\/)?pad\/$/;
const WAY_TO_A_PAD = /^\/(p\/([^/]+\/)?|players\/\d+\/next\/)$/;
const PATIENCE_MS = 5000;

self.addEventListener("install", () => self.skipWaiting());
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));

// The address of the copy that was last opened in the site's place. Its files do not each wait for the site again.
let opened = null;

const copyOf = (address) => caches.match(address, { cacheName: CACHE, ignoreVary: true });

async function latestPad() {
  const kept = await (await caches.open(CACHE)).keys();
  return kept.map(({ url }) => new URL(url).pathname).filter((path) => PAD.test(path)).pop();
}

/** The site's answer, or nothing if it fails, answers with an error of its own, or hangs. */
function inTime(fresh) {
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  return Promise.race([fresh.then((response) => response.status < 500 && response).catch(() => null), late]);
}

async function open(request, path) {
  const sentOn = opened?.path === path && opened.by === "redirect" && (await copyOf(path));
  opened = sentOn ? { path } : null;
  if (sentOn) return sentOn;
  const fresh = fetch(request);
  const answer = await inTime(fresh);
  if (answer) return answer;
  const pad = PAD.test(path) ? path : await latestPad();
  const copy = pad && (await copyOf(pad));
  if (!copy) return fresh;
  opened = pad === path ? { path } : { path: pad, by: "redirect" };
  return pad === path ? copy : Response.redirect(pad);
}

async function file(request, path) {
  const copy = await copyOf(path);
  if (!copy) return fetch(request);
  return (!opened && (await inTime(fetch(request)))) || copy;
}

self.addEventListener("fetch", (event) => {
  const { request } = event;
  const path = new URL(request.url).pathname;
  if (request.mode !== "navigate") {
    if (request.method === "GET" && path.startsWith("/static/")) event.respondWith(file(request, path));
  } else if (request.method === "GET" && (PAD.test(path) || WAY_TO_A_PAD.test(path))) {
    event.respondWith(open(request, path));
  } else {
    opened = null;
  }
});
