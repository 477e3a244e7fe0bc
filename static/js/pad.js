// Keeps a pad taking hands while the wifi is down. Every hand goes into the outbox, and leaves it only when the
// server has answered for it. Only `keepCopy` needs HTTPS, which a club's wifi does not have. The oldest browser
// that this and its imports are written for is Safari 14: so no `.at()`, and no `event.submitter`.
import * as outbox from "./outbox.js";
import { names, scoreHand, standing } from "./offline_scores.js";

const pad = document.getElementById("pad");
const notices = document.getElementById("outbox");
const HERE = location.pathname;
const RETRY_MS = 4000;
const TIMEOUT_MS = 8000;
const DOUBLE_TAP_MS = 1500;
const MAX_AT_ONCE = 100;
const COPIES_KEPT = 5;
const OFFLINE = "That needs the wifi, which is down. Nothing has changed, and this pad still takes hands.";

let sheet = JSON.parse(document.getElementById("standing").textContent);
let seen = null; // What the sheet held when the player began on this hand.
let lastKey = outbox.load().filter((item) => item.url === HERE && item.fields).pop()?.key ?? "";
let lastTap = { what: "", time: 0 };
let note = null;
let offline = false;
let drawn = JSON.stringify([[], [], null, false]);
let lastRequest = Promise.resolve();
let syncing = false;
const held = new Map(); // By a pad's address: the question or error that holds up its hands.

const itemsOf = (url) => outbox.load().filter((item) => item.url === url);
const handsOf = (url) => itemsOf(url).filter((item) => item.fields);
const undoing = () => itemsOf(HERE).find((item) => item.totals);

// Drawing

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function button(label, action, className = "outline secondary") {
  const made = element("button", className, label);
  made.addEventListener("click", () => {
    if (isDoubleTap(label.split(":")[0])) return; // The next "Throw away" may have moved up under the finger.
    action();
    draw();
    sync();
  });
  return made;
}

function parsed(html) {
  return Object.assign(document.createElement("template"), { innerHTML: html }).content;
}

function drawHold(url, { keys, question, error }) {
  const hands = handsOf(url).filter((hand) => keys.includes(hand.key));
  if (!hands.length) return [];
  const from = url === HERE ? [] : [element("p", "", `From ${hands[0].match}:`)];
  if (question) {
    const form = parsed(question).firstElementChild;
    form.dataset.url = url;
    return [...from, form];
  }
  const words = hands.map((hand) => hand.words).join("; ");
  const choices = [button("Try again", () => held.delete(url), "")];
  const reason = document.querySelector("#dispute [name=reason]");
  if (url === HERE && reason) {
    const dispute = () => {
      reason.value = `These hands could not be saved: ${words}.`.slice(0, reason.maxLength);
      reason.closest("details").open = true;
      reason.focus();
    };
    choices.push(button("Tell the organiser", dispute, "outline"));
  }
  choices.push(...hands.map((hand) => button(`Throw away: ${hand.words}`, () => withdraw(hand))));
  return [element("div", "notice warn", ...from, element("p", "", `Not saved: ${words}. ${error}`), ...choices)];
}

function draw() {
  const items = outbox.load().filter((item) => item.tried && item.words);
  const holds = [...held].filter(([url]) => items.some((item) => item.url === url));
  document.getElementById("entry").hidden = sheet.over && !undoing();
  pad.classList.toggle("waiting", items.some((item) => item.url === HERE));
  const state = JSON.stringify([items, holds, note, offline && !holds.length]);
  if (state === drawn) return; // Or a button could vanish under a finger.
  drawn = state;

  const parts = note ? [element("p", `notice ${note.tone}`, note.words)] : [];
  for (const [url, hold] of holds) parts.push(...drawHold(url, hold));
  const waiting = items.filter((item) => !held.get(item.url)?.keys.includes(item.key));
  for (const { url, match, words } of waiting) {
    parts.push(element("p", "unsent", element("span", "tag", "Unsent"), ` ${words}${url === HERE ? "" : `, in ${match}`}`));
  }
  const here = waiting.filter((item) => item.url === HERE);
  const hands = here.filter((item) => item.fields);
  if (here.length && !held.has(HERE)) {
    const totals = standing(undoing()?.totals ?? sheet.totals, hands);
    parts.push(element("p", "notice warn reckoned", `With these: ${totals} They are kept on this phone, and go when the wifi is back.`));
  } else if (offline && !holds.length) {
    parts.push(element("p", "notice warn", "No connection. Go on scoring: hands are kept on this phone."));
  }
  if (hands.length) parts.push(button("Undo the last unsent hand", () => withdraw(hands[hands.length - 1])));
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
  for (const part of [...parsed(now.html).children]) {
    const old = document.getElementById(part.id);
    if (changed || old.textContent !== part.textContent) old.replaceChildren(...part.childNodes);
  }
  if (changed) {
    say(null);
    keepCopy().catch(() => {});
  }
}

// Talking to the server

/** One request at a time, so that an older sheet never overtakes a newer one. */
function inOrder(work) {
  lastRequest = lastRequest
    .then(work)
    .then(() => (offline = false))
    .catch(() => (offline = true)) // Or the server is restarting. The timer tries again.
    .then(markTried);
  return lastRequest;
}

async function ask(url, fields, suffix = "") {
  const timeout = new AbortController();
  setTimeout(() => timeout.abort(), TIMEOUT_MS);
  const token = document.cookie.match(/csrftoken=(\w+)/)?.[1] ?? pad.querySelector("[name=csrfmiddlewaretoken]").value;
  const body = fields && new URLSearchParams([...fields, ["csrfmiddlewaretoken", token]]);
  const headers = { Accept: "application/json" };
  const response = await fetch(url + suffix, { method: body ? "POST" : "GET", body, headers, signal: timeout.signal });
  if (response.status === 403 || response.status === 404) {
    if (url === HERE && window.caches) await (await caches.open("upcard-pads")).delete(HERE, { ignoreVary: true });
    if (!response.headers.get("Content-Type").includes("json")) {
      return { error: "This phone may no longer score that match. Scan your card again." };
    }
    if (url === HERE) location.replace(HERE); // The server sends the page on to the new match.
    return { error: "That match has been paired again. If these hands count, enter them on the right pad." };
  }
  const answer = await response.json();
  if (url === HERE) show(answer);
  return answer;
}

function report({ note, error }, tone) {
  if (note || error) say(error || note, error ? "bad" : tone);
}

function asQuery({ key, fields, typed, seen = "", position = "", after = "" }) {
  const age = Math.max(0, Math.round((Date.now() - typed) / 1000));
  return new URLSearchParams({ ...fields, key, age, seen, position, after }).toString();
}

/** Send the next thing that waits for one match, and say whether there may be more. */
async function deliver(url) {
  const undo = itemsOf(url).find((item) => item.act);
  if (undo) {
    const answer = await ask(url, Object.entries(undo.act), "act/");
    outbox.drop([undo.key]);
    if (undo.words || url === HERE) report(answer, "good");
    return true;
  }
  const hands = handsOf(url).slice(0, MAX_AT_ONCE);
  const about = () => JSON.stringify([hands.map((hand) => [hand.key, hand.place]), url === HERE && sheet.state]);
  if (!hands.length || held.get(url)?.about === about()) return false;
  const answered = hands.filter((hand) => hand.place && hand.asked === hands[0].asked);
  const { landed, question, error, note } = await ask(url, [
    ...hands.map((hand) => ["hand", asQuery(hand)]),
    ...answered.map((hand) => [`place-${hand.key}`, hand.place]),
    ["asked", hands[0].asked ?? ""],
  ]);
  held.delete(url);
  if (landed) outbox.drop(landed);
  else held.set(url, { about: about(), keys: hands.map((hand) => hand.key), question, error });
  report({ note }, "good");
  return true;
}

async function deliverAll() {
  for (const url of new Set(outbox.load().map((item) => item.url))) while (await deliver(url));
}

const sync = () => inOrder(deliverAll);

async function refresh() {
  if (syncing) return;
  syncing = true;
  await inOrder(async () => {
    await deliverAll();
    if (document.hidden) return;
    const { error } = await ask(HERE);
    if (error && !held.has(HERE)) say(error, "bad");
    await deliverAll(); // A question about the sheet as it was is asked afresh.
  });
  syncing = false;
}

function markTried() {
  if (outbox.load().some((item) => !item.tried)) outbox.amend(() => ({ tried: true }));
  draw();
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

function isDoubleTap(what) {
  const double = what === lastTap.what && Date.now() - lastTap.time < DOUBLE_TAP_MS;
  if (!double) lastTap = { what, time: Date.now() };
  return double;
}

function queue(item) {
  outbox.add({ url: HERE, match: names.join(" v "), ...item });
  setTimeout(markTried, 700); // What goes at once need not flash up as unsent.
  sync();
}

/** The server is told too, as the hand may have reached it though its answer was lost. */
function withdraw({ key, url, after = "" }) {
  if (key === lastKey) lastKey = after;
  outbox.drop([key]);
  outbox.add({ key: outbox.newKey(), url, act: { action: "withdraw", key } });
  held.delete(url);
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

function answer(url, fields) {
  const place = ({ key }) => fields[`place-${key}`];
  outbox.amend((item) => place(item) && { place: place(item), asked: fields.asked });
  held.delete(url);
  sync();
}

function undo(fields) {
  if (isDoubleTap("undo") || undoing()) return;
  say(null);
  queue({ key: outbox.newKey(), act: fields, words: `Take back: ${sheet.last.words}`, totals: sheet.last.before });
}

async function act(form, fields) {
  say(null);
  await inOrder(async () => {
    const answer = await ask(HERE, Object.entries(fields), "act/");
    report(answer, "good");
    if (!answer.error && form.closest("details")) form.closest("details").open = false;
  });
  if (offline) say(OFFLINE, "bad");
  draw();
}

let pressed = null;
const main = document.querySelector("main");
main.addEventListener("click", ({ target }) => (pressed = target.closest("button")));
main.addEventListener("input", ({ target }) => {
  if (target.closest("form[data-hand]")) seen = seen ?? sheet.seen;
});

main.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.matches(".question:not([data-url])")) return; // It came with the page, about a hand tapped in as cards.
  event.preventDefault();
  const { csrfmiddlewaretoken, request_key, key, position, ...fields } = Object.fromEntries(new FormData(form));
  if (pressed?.form === form && pressed.name) fields[pressed.name] = pressed.value;
  if (form.matches("[data-hand]")) enterHand(form, fields);
  else if (form.matches(".question")) answer(form.dataset.url, fields);
  else if (fields.action === "undo") undo(fields);
  else act(form, fields);
  document.activeElement.blur();
  scrollTo(0, 0);
  draw();
});

// Following a link would swap the pad for the browser's error page.
document.addEventListener("click", (event) => {
  if (!event.target.closest("a[href^='/']") || !(offline || !navigator.onLine)) return;
  event.preventDefault();
  say(OFFLINE, "bad");
  scrollTo(0, 0);
  draw();
});

addEventListener("online", refresh);
addEventListener("load", () => keepCopy().catch(() => {}));
setInterval(refresh, RETRY_MS);
refresh();
