// A live card table. The server draws it; this sends moves, waits for the opponent's, and says when it cannot.
// The oldest browser that this and its imports are written for is Safari 16: so no `AbortSignal.any`.
import { arrange } from "./holding.js";
import { animate, measure } from "./flights.js";
import { runClocks, setClocks } from "./clocks.js";
import { claimStream, mayStream, onStreamLost } from "./tabs.js";

const RETRY_MS = 1000;
const CHECK_IN_TIMEOUT_MS = 5000;
const WITHOUT_STREAM_MS = 2000;
const SILENCE_MS = 35_000;
const SHOWDOWN_GUARD_MS = 800;
const SPECTATORS_SHOWDOWN_MS = 8000;
const UNREACHABLE = "The site cannot be reached. Trying again…";
const room = () => document.getElementById("room");
const trouble = document.getElementById("trouble");
const title = document.title;
const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1];
// Whoever has gone to another app, to send the invitation, must not come back to a game that has begun.
const steppedOut = () => document.hidden && "waitsForMe" in room().dataset;
const pause = (ms) => new Promise((done) => setTimeout(done, ms));

let watching = new AbortController();
let sending = false;
let lastAsked = performance.now();
let lastTold = performance.now();
let nextCheckIn;
let guardedUntil = 0;
let movingOn;

function complain(words) {
  trouble.textContent = words;
  trouble.hidden = !words;
}

const roomIn = (html) => new DOMParser().parseFromString(html, "text/html").getElementById("room");

// The server's answer, or null if asking again would not help. Throws if it would.
async function ask(address, options) {
  lastAsked = performance.now();
  const response = await fetch(address, { ...options, headers: { "Upcard-Part": "room" } });
  if (response.status >= 500 || response.status === 429) throw new Error(response.statusText);
  if (response.ok) complain("");
  else if (response.status === 404) complain("This table is gone, or is not open to you any more.");
  else complain("That was not played, as this page is out of date. Reload it.");
  if (response.status === 404) room().replaceChildren();
  document.getElementById("gone")?.toggleAttribute("hidden", response.status !== 404);
  return response.ok ? response : null;
}

// The data of each server-sent event. An EventSource would not say why it had been refused.
async function* eventsOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let text = "", part; !(part = await reader.read()).done; ) {
    const events = (text + part.value).split("\n\n");
    text = events.pop();
    yield* events.filter((event) => event.startsWith("data: ")).map((event) => event.replace(/(^|\n)data: /g, "$1"));
  }
}

function show(fresh) {
  const old = room();
  document.dispatchEvent(new CustomEvent("room:received", { detail: fresh }));
  // The answer to a move and the stream overtake each other.
  if (Number(fresh.dataset.moment) < Number(old.dataset.moment) && !fresh.querySelector(".move-error")) return;
  const sameAs = (each) =>
    [each.dataset.moment, each.dataset.deal, "seated" in each.dataset, "closed" in each.dataset, each.querySelector(".news")?.textContent].join();
  if (sameAs(fresh) === sameAs(old) && !fresh.querySelector(".move-error")) {
    // Only the clocks, so that a card that is chosen or being moved stays so.
    const parts = fresh.querySelectorAll(".clock, .presence");
    old.querySelectorAll(".clock, .presence").forEach((part, place) => part.replaceWith(parts[place]));
    old.dataset.revision = fresh.dataset.revision;
    runClocks();
    checkInAfter(fresh.dataset.checkIn);
    return;
  }
  const before = measure(old);
  for (const open of old.querySelectorAll("details[open]:not(#resign)")) fresh.querySelector(`#${open.id}`)?.setAttribute("open", "");
  if (fresh.querySelector(".onward") && !old.querySelector(".onward")) guardedUntil = performance.now() + SHOWDOWN_GUARD_MS;
  old.replaceWith(fresh);
  // A seat that was freed has a notice of its own.
  document.getElementById("unseated")?.toggleAttribute("hidden", "seated" in fresh.dataset || Boolean(fresh.querySelector("#notices")));
  settle();
  animate(fresh, before);
  document.getElementById("spoken").textContent = fresh.querySelector(".middle, .lobby")?.innerText;
  document.dispatchEvent(new Event("room:shown"));
}

function settle() {
  clearTimeout(movingOn);
  const forSpectator = room().querySelector("[data-dismiss][data-by-itself]");
  if (forSpectator) movingOn = setTimeout(() => forSpectator.click(), SPECTATORS_SHOWDOWN_MS);
  arrange();
  runClocks();
  checkInAfter(room().dataset.checkIn);
  document.title = ("myTurn" in room().dataset ? "Your move · " : "") + title;
}

async function watch() {
  watching.abort();
  const { signal } = (watching = new AbortController());
  while (!signal.aborted && mayStream() && !steppedOut() && !("closed" in room().dataset)) {
    const { address, seen } = room().dataset;
    try {
      // A connection can die without a word, as when a phone changes networks.
      const dead = new AbortController();
      signal.onabort = () => dead.abort();
      let timer = setTimeout(() => dead.abort(), SILENCE_MS);
      const response = await ask(`${address}events/?seen=${seen}`, { signal: dead.signal });
      if (!response) return;
      for await (const html of eventsOf(response)) {
        if (signal.aborted) return;
        clearTimeout(timer);
        timer = setTimeout(() => dead.abort(), SILENCE_MS);
        // Of this seat's own move there comes only the moment, which is news if another tab or phone made it.
        if (!/^\d+$/.test(html)) show(roomIn(html));
        else if (!sending && Number(html) > Number(room().dataset.moment)) return watch();
      }
    } catch {
      if (signal.aborted) return;
      complain(UNREACHABLE);
      await pause(RETRY_MS);
    }
  }
}

// Every answer and event says how soon the site needs to hear from this page.
function checkInAfter(seconds) {
  lastTold = performance.now();
  room().dataset.checkIn = seconds ?? "";
  planCheckIn();
}

function planCheckIn() {
  clearTimeout(nextCheckIn);
  const { dataset } = room();
  // Nothing hangs on whether a player is at a slow table, so a hidden one only follows its stream.
  const needed = dataset.checkIn && !(document.hidden && "slow" in dataset);
  const streamless = !mayStream() && !("over" in dataset);
  const at = Math.min(needed ? lastTold + dataset.checkIn * 1000 : Infinity, streamless ? lastAsked + WITHOUT_STREAM_MS : Infinity);
  if (at < Infinity && !steppedOut()) nextCheckIn = setTimeout(checkIn, at - performance.now());
}

// The clock runs only while the site hears from a player. The answer also shows whether the stream has missed anything.
async function checkIn() {
  try {
    const response = await ask(`${room().dataset.address}presence/`, { signal: AbortSignal.timeout(CHECK_IN_TIMEOUT_MS) });
    if (!response) return;
    const { revision, clocks, present, again } = await response.json();
    const shown = Number(room().dataset.revision);
    if (revision > shown && !sending) await catchUp();
    else if (revision === shown) setClocks(clocks, present);
    checkInAfter(again);
  } catch {
    if (!sending) complain(UNREACHABLE);
    clearTimeout(nextCheckIn);
    nextCheckIn = setTimeout(checkIn, RETRY_MS);
  }
}

async function catchUp() {
  if (mayStream()) return void watch();
  const { address, seen } = room().dataset;
  const response = await ask(`${address}?seen=${seen}`, { signal: AbortSignal.timeout(CHECK_IN_TIMEOUT_MS) });
  if (response) show(roomIn(await response.text()));
}

// A stream that was open while the phone slept may be dead. A new one begins with the table as it is.
function resume() {
  claimStream();
  watch();
  planCheckIn();
}

function depart() {
  watching.abort();
  clearTimeout(nextCheckIn);
  if (!room().dataset.checkIn) return;
  const options = { method: "POST", keepalive: true, headers: { "X-CSRFToken": csrfToken() } };
  fetch(`${room().dataset.address}presence/`, options).catch(() => {});
}

// A move names its moment, so sending it again is safe.
async function send(address, body) {
  sending = true;
  // The stream draws the showdown that is being dismissed.
  let rewatch = !body || "closed" in room().dataset;
  if (rewatch) watching.abort();
  document.dispatchEvent(new Event("room:busy"));
  for (;;) {
    // Signing in, in any tab, changes the token.
    if (body && csrfToken()) body.set("csrfmiddlewaretoken", csrfToken());
    try {
      const response = await ask(address, { method: body ? "POST" : "GET", body, signal: AbortSignal.timeout(15_000) });
      if (response) show(roomIn(await response.text()));
      if (response && body) document.getElementById("shared")?.remove();
      break;
    } catch {
      rewatch = true;
      watching.abort();
      complain("The site cannot be reached, so that has not gone through. It will as soon as it can.");
      await pause(RETRY_MS);
    }
  }
  sending = false;
  planCheckIn();
  if (rewatch) watch();
  document.dispatchEvent(new Event("room:ready"));
}

document.addEventListener("submit", (event) => {
  if (!event.target.matches("#room form:not([data-plain])")) return;
  event.preventDefault();
  if (!sending) send(room().dataset.address, new URLSearchParams(new FormData(event.target, event.submitter)));
});

document.addEventListener("click", (event) => {
  const onward = event.target.closest(".onward > *");
  if (!onward) return;
  const { dismiss } = onward.dataset;
  const tooSoon = performance.now() < guardedUntil;
  if (tooSoon || dismiss) event.preventDefault();
  if (!tooSoon && dismiss && !sending) send(`${room().dataset.address}?seen=${dismiss}`);
});

document.addEventListener("visibilitychange", () => {
  if (!document.hidden) resume();
  else if (steppedOut()) depart();
});
addEventListener("pagehide", depart);
addEventListener("pageshow", ({ persisted }) => persisted && resume());
addEventListener("online", watch);
for (const use of ["focus", "pointerdown", "keydown"]) addEventListener(use, () => mayStream() || resume());
onStreamLost(() => {
  watching.abort();
  planCheckIn();
});

settle();
resume();
