// Keeps a pad taking hands while the wifi is down. Every hand goes into the outbox, which delivery.js sends. Only
// `keepCopy` needs HTTPS, which a club's wifi does not have. The oldest browser that this and its imports are written
// for is Safari 14: so no `.at()`, and no `event.submitter`.
import * as outbox from "./outbox.js";
import * as delivery from "./delivery.js";
import { ask, button, deliverAll, element, held, inOrder, isDoubleTap, itemsOf, offline, sync } from "./delivery.js";
import { names, scoreHand, standing } from "./offline_scores.js";

const pad = document.getElementById("pad");
const notices = document.getElementById("outbox");
const HERE = location.pathname;
const TICKET = pad.querySelector("[name=ticket]")?.value; // A copy of an older page has none.
const COPIES_KEPT = 5;
const OFFLINE = "That needs the wifi, which is down. Nothing has changed, and this pad still takes hands.";
const SHUT_OUT = "This pad can no longer show its match, but what you enter is still sent. Scan your card again.";

let sheet = JSON.parse(document.getElementById("standing").textContent);
let seen = null; // What the sheet held when the player began on this hand.
let lastKey = itemsOf(HERE).filter((item) => item.fields).pop()?.key ?? "";
let note = null;
let shutOut = false;
let kept = ""; // The server's last word on hands that it has kept. The sheet says the same, while it can be shown.
let drawn = JSON.stringify([[], [], null, false, false]);
let syncing = false;

const undoing = () => itemsOf(HERE).find((item) => item.totals);

// Drawing

/** With partners, two of the four change tables after each deal. */
function namePeople() {
  const deals = (undoing()?.totals ?? sheet.totals).won.length + itemsOf(HERE).filter((item) => item.fields).length;
  for (const label of pad.querySelectorAll("[data-seat]")) label.textContent = sheet.people[deals % 2][label.dataset.seat];
}

function draw() {
  if (sheet.people) namePeople();
  const items = outbox.load().filter((item) => item.tried && item.words);
  const holds = [...held].filter(([url]) => items.some((item) => item.url === url));
  document.getElementById("entry").hidden = sheet.over && !undoing();
  pad.classList.toggle("waiting", items.some((item) => item.url === HERE));
  const state = JSON.stringify([items, holds, note, offline && !holds.length, shutOut && [kept]]);
  if (state === drawn) return; // Or a button could vanish under a finger.
  drawn = state;

  const parts = note ? [element("p", `notice ${note.tone}`, note.words)] : [];
  if (shutOut) parts.push(...[kept, SHUT_OUT].filter(Boolean).map((words) => element("p", "notice warn", words)));
  for (const [url, hold] of holds) parts.push(...delivery.drawHold(url, hold));
  const waiting = items.filter((item) => !held.get(item.url)?.keys.includes(item.key));
  parts.push(...waiting.map(delivery.drawUnsent));
  const here = waiting.filter((item) => item.url === HERE);
  const hands = here.filter((item) => item.fields);
  if (here.length && !held.has(HERE)) {
    const totals = standing(undoing()?.totals ?? sheet.totals, hands);
    parts.push(element("p", "notice warn reckoned", `With these: ${totals} They are kept on this phone, and go when the wifi is back.`));
  } else if (offline && !holds.length) {
    parts.push(element("p", "notice warn", "No connection. Go on scoring: hands are kept on this phone."));
  }
  if (hands.length) parts.push(button("Undo the last unsent hand", () => delivery.withdraw(hands[hands.length - 1])));
  notices.replaceChildren(...parts);
}

/** Show a note, or none, in place of any that is there. */
function say(words, tone) {
  note = words ? { words, tone } : null;
  for (const old of document.querySelectorAll("main > .notice[role=status], #outbox > .notice[role=alert]")) old.remove();
}

function show(now) {
  if (now.terms !== sheet.terms) return location.replace(HERE);
  const changed = now.state !== sheet.state;
  sheet = now;
  for (const part of [...delivery.parsed(now.html).children]) {
    const old = document.getElementById(part.id);
    if (changed || old.textContent !== part.textContent) old.replaceChildren(...part.childNodes);
  }
  if (changed) {
    say(null);
    keepCopy().catch(() => {});
  }
}

// Talking to the server

function report({ note, error }) {
  if (note || error) say(error || note, error ? "bad" : "good");
}

/** Take in an answer from this pad's own address. */
function heard(answer) {
  if (answer.html) show(answer);
  if (answer.denied && window.caches) caches.open("upcard-pads").then((cache) => cache.delete(HERE, { ignoreVary: true }));
  if (answer.moved) location.replace(HERE); // The server sends the page on to the new match.
  return answer;
}

Object.assign(delivery.page, {
  draw,
  sheetState: (url) => [url === HERE && sheet.state, sheet.asking],
  answered(url, answer, [item]) {
    if (url === HERE) heard(answer);
    kept = answer.kept ?? kept;
    if (answer.landed || (item.act && !answer.denied && (item.words || url === HERE))) report(answer);
  },
  withdrawn({ key, after = "" }) {
    if (key === lastKey) lastKey = after;
  },
});

async function refresh() {
  if (syncing) return;
  syncing = true;
  await inOrder(async () => {
    try {
      await deliverAll();
    } finally {
      if (!document.hidden) shutOut = Boolean(heard(await ask(HERE)).denied);
    }
    await deliverAll(); // A question about the sheet as it was is asked afresh.
  });
  syncing = false;
}

/** Keep this page and its files for the service worker, which opens them when there is no network. */
async function keepCopy() {
  if (!navigator.serviceWorker) return;
  await navigator.serviceWorker.register(pad.dataset.worker);
  const cache = await caches.open("upcard-pads");
  const files = performance.getEntriesByType("resource").map(({ name }) => new URL(name).pathname);
  await cache.addAll([...new Set(files.filter((path) => path.startsWith("/static/")))]);
  const page = await fetch(HERE, { redirect: "error" });
  if (page.ok) await cache.put(HERE, page);
  const pads = (await cache.keys()).filter(({ url }) => url.endsWith("/pad/"));
  for (const old of pads.slice(0, -COPIES_KEPT)) await cache.delete(old, { ignoreVary: true });
}

// What the player does

function queue(item) {
  outbox.add({ url: HERE, ticket: TICKET, match: names.join(" v "), ...item });
  setTimeout(delivery.markTried, 700); // What goes at once need not flash up as unsent.
  sync();
}

function enterHand(form, fields) {
  if (isDoubleTap(JSON.stringify(fields))) return;
  const { error, ...score } = scoreHand(fields);
  say(error, "bad");
  if (!error) {
    const key = outbox.newKey();
    queue({ key, fields, typed: Date.now(), seen: seen ?? sheet.seen, after: lastKey, ...score });
    [lastKey, seen] = [key, null];
    form.reset();
  }
}

function undo(fields) {
  if (isDoubleTap("undo") || undoing()) return;
  say(null);
  queue({ key: outbox.newKey(), act: fields, words: `Take back: ${sheet.last.words}`, totals: sheet.last.before });
}

async function act(form, fields) {
  say(null);
  await inOrder(async () => {
    const answer = heard(await ask(HERE, Object.entries(fields), "act/"));
    report(answer);
    if (!answer.error && form.closest("details")) form.closest("details").open = false;
  });
  if (offline) say(OFFLINE, "bad");
  draw();
}

const main = document.querySelector("main");
main.addEventListener("input", ({ target }) => {
  if (target.closest("form[data-hand]")) seen = seen ?? sheet.seen;
});

main.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.matches(".question")) return; // delivery.js answers its own, and one that came with the page is a plain form.
  if (form.closest(".take-back")) return; // It leads away from the pad.
  event.preventDefault();
  const { key, position, ticket, ...fields } = delivery.fieldsOf(form);
  if (form.matches("[data-hand]")) enterHand(form, fields);
  else if (fields.action === "undo") undo(fields);
  else act(form, fields);
  document.activeElement.blur();
  scrollTo(0, 0);
  draw();
});

// Following a link would swap the pad for the browser's error page.
document.addEventListener("click", (event) => {
  if (!event.target.closest("a[href^='/'], .take-back button") || !(offline || !navigator.onLine)) return;
  event.preventDefault();
  say(OFFLINE, "bad");
  scrollTo(0, 0);
  draw();
});

addEventListener("online", refresh);
addEventListener("load", () => keepCopy().catch(() => {}));
setInterval(refresh, delivery.RETRY_MS);
refresh();
