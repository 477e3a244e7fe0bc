// Sends the outbox, from a pad or from any other page, and shows what holds it up. A hand leaves the outbox only when the
// server says that it has `landed`: on its sheet, or among those kept for the organiser. Any tab may send it, any number
// of times, because the server knows each hand by its key.
import * as outbox from "./outbox.js";

export const RETRY_MS = 4000;
const TIMEOUT_MS = 8000;
const DOUBLE_TAP_MS = 1500;
const MAX_AT_ONCE = 100;
const DENIED = "This phone may no longer score that match. Scan your card again.";

/** By a pad's address: the question or error that holds up its hands. */
export const held = new Map();

/** A page replaces those of these that it needs. */
export const page = {
  /** The server has answered from a pad's address. `items` are those of the outbox that it answered for. */
  answered(url, answer, items) {},
  /** Something that changes whenever a question about that pad's sheet should be asked afresh. */
  sheetState: (url) => null,
  withdrawn(item) {},
  draw() {},
};

export let offline = false;
let lastRequest = Promise.resolve();
let lastTap = { what: "", time: 0 };

export const itemsOf = (url) => outbox.load().filter((item) => item.url === url);

// Talking to the server

/** One request at a time, so that an older sheet never overtakes a newer one. */
export function inOrder(work) {
  lastRequest = lastRequest
    .then(work)
    .then(() => (offline = false))
    .catch(() => (offline = true)) // Or the server is restarting. The timer tries again.
    .then(markTried);
  return lastRequest;
}

export function markTried() {
  outbox.amend((item) => !item.tried && { tried: true });
  page.draw();
}

function request(url, fields) {
  const timeout = new AbortController();
  setTimeout(() => timeout.abort(), TIMEOUT_MS);
  const body = fields && new URLSearchParams(fields);
  return fetch(url, { method: body ? "POST" : "GET", body, headers: { Accept: "application/json" }, signal: timeout.signal });
}

async function post(url, fields) {
  const send = (token) => request(url, [...fields, ["csrfmiddlewaretoken", token]]);
  const cookie = document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1];
  const response = cookie && (await send(cookie));
  if (response && response.status !== 403) return response;
  return send((await (await request("/pad/token/")).json()).token);
}

/** Post these fields to a pad, or with none ask for its sheet. It throws if the server cannot be reached. */
export async function ask(url, fields, suffix = "") {
  const response = await (fields ? post(url + suffix, fields) : request(url));
  if (response.status !== 403 && response.status !== 404) return response.json();
  return { denied: true, error: DENIED, moved: response.headers.get("Content-Type").includes("json") };
}

function asQuery({ key, fields, typed, seen = "", position = "", after = "" }) {
  const age = Math.max(0, Math.round((Date.now() - typed) / 1000));
  return new URLSearchParams({ ...fields, key, age, seen, position, after }).toString();
}

function handFields(hands) {
  const answered = hands.filter((hand) => hand.place && hand.asked === hands[0].asked);
  return [
    ...hands.map((hand) => ["hand", asQuery(hand)]),
    ...answered.map((hand) => [`place-${hand.key}`, hand.place]),
    ["asked", hands[0].asked ?? ""],
  ];
}

/** Send the next thing that waits for one match, and say whether there may be more. */
async function deliver(url) {
  const waiting = itemsOf(url);
  const undo = waiting.find((item) => item.act);
  const items = undo ? [undo] : waiting.slice(0, MAX_AT_ONCE);
  const about = () => JSON.stringify([items.map((item) => [item.key, item.place]), page.sheetState(url)]);
  if (!items.length || held.get(url)?.about === about()) return false;
  const ticket = ["ticket", waiting.find((item) => item.ticket)?.ticket ?? ""];
  const answer = await ask(url, [...(undo ? Object.entries(undo.act) : handFields(items)), ticket], undo ? "act/" : "");
  // An undo is over once the server has ruled on it. So is a withdrawal that was denied, as its hand would be too.
  const landed = undo && !(answer.denied && undo.words) ? [undo.key] : answer.landed;
  outbox.drop(landed ?? []);
  page.answered(url, answer, items);
  held.delete(url);
  if (!landed) held.set(url, { ...answer, about: about(), keys: items.map((item) => item.key) });
  return true;
}

/** One match that the server fails on does not hold up the others. */
export async function deliverAll() {
  let failure = null;
  for (const url of new Set(outbox.load().map((item) => item.url))) {
    try {
      while (await deliver(url));
    } catch (error) {
      failure = error;
    }
  }
  if (failure) throw failure;
}

export const sync = () => inOrder(deliverAll);

/** The server is told too, as a hand may have reached it though its answer was lost. */
export function withdraw(item) {
  const { key, url, ticket } = item;
  if (item.fields) outbox.add({ key: outbox.newKey(), url, ticket, act: { action: "withdraw", key } });
  outbox.drop([key]);
  held.delete(url);
  page.withdrawn(item);
}

// Drawing

export function isDoubleTap(what) {
  const double = what === lastTap.what && Date.now() - lastTap.time < DOUBLE_TAP_MS;
  if (!double) lastTap = { what, time: Date.now() };
  return double;
}

export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

export function button(label, action, className = "outline secondary") {
  const made = element("button", className, label);
  made.addEventListener("click", () => {
    if (isDoubleTap(label.split(":")[0])) return; // The next "Throw away" may have moved up under the finger.
    action();
    page.draw();
    sync();
  });
  return made;
}

export const parsed = (html) => Object.assign(document.createElement("template"), { innerHTML: html }).content;

let pressed = null;
document.addEventListener("click", ({ target }) => (pressed = target.closest("button")));

/** What a form would send, with the button that was pressed. */
export function fieldsOf(form) {
  const { csrfmiddlewaretoken, request_key, ...fields } = Object.fromEntries(new FormData(form));
  return pressed?.form === form && pressed.name ? { ...fields, [pressed.name]: pressed.value } : fields;
}

function questionForm(url, html) {
  const form = parsed(html).firstElementChild;
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const fields = fieldsOf(form);
    const place = ({ key }) => fields[`place-${key}`];
    outbox.amend((item) => place(item) && { place: place(item), asked: fields.asked });
    held.delete(url);
    sync();
    scrollTo(0, 0);
    page.draw();
  });
  return form;
}

/** The question or error that holds up one pad's hands. */
export function drawHold(url, { keys, question, error }) {
  const items = itemsOf(url).filter((item) => keys.includes(item.key));
  if (!items.length) return [];
  const from = url === location.pathname ? [] : [element("p", "", `From ${items[0].match}:`)];
  if (question) return [...from, questionForm(url, question)];
  const problem = element("p", "", `Not saved: ${items.map((item) => item.words).join("; ")}. ${error}`);
  const discards = items.map((item) => button(`Throw away: ${item.words}`, () => withdraw(item)));
  return [element("div", "notice warn", ...from, problem, button("Try again", () => held.delete(url), ""), ...discards)];
}

export function drawUnsent({ url, match, words }) {
  return element("p", "unsent", element("span", "tag", "Unsent"), ` ${words}${url === location.pathname ? "" : `, in ${match}`}`);
}
