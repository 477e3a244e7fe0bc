// Keeps a pad taking hands while the wifi is down. Every hand goes into an outbox in localStorage, and leaves
// it only when the server has answered for it. Nothing here needs HTTPS, which a club's wifi does not have.
const pad = document.getElementById("pad");
const outbox = document.getElementById("outbox");
const reckoner = JSON.parse(document.getElementById("reckoner").textContent);
const names = JSON.parse(pad.dataset.names);
const STORE = "upcard-outbox-1";
const RETRY_MS = 4000;
const DOUBLE_TAP_MS = 1500;

let sheet = { position: +pad.dataset.position, totals: [+pad.dataset.first, +pad.dataset.second], version: +pad.dataset.version };
let startedAt = null; // Where the sheet stood when the player began on this hand.
let lastTap = { fields: "", time: 0 };
let note = null;
let sending = false;
let drawn = "[[],null]";
let unstored = []; // Where a browser allows no storage.

function load() {
  try {
    return JSON.parse(localStorage.getItem(STORE)) ?? unstored;
  } catch {
    return unstored;
  }
}

function save(hands) {
  unstored = hands;
  try {
    localStorage.setItem(STORE, JSON.stringify(hands));
  } catch {}
}

const isHere = (hand) => hand.url === location.pathname;
const amend = (key, changes) => save(load().map((hand) => (hand.key === key ? { ...hand, ...changes } : hand)));
const drop = (key) => save(load().filter((hand) => hand.key !== key));

/** Who scores what, by the server's own table of answers; or why the hand cannot be. */
function reckon(fields) {
  if (fields.cancelled) return { points: 0, words: "Cancelled" };
  const scored = (seat, points) => ({ seat, points, words: `${names[seat]} scores ${points}` });
  if (fields.winner) return scored(+fields.winner, +fields.points);
  const [seat, gin] = [+fields.knocker, fields.gin || fields.big_gin];
  if (!gin && fields.knocker_deadwood === "") return { refusal: `Give ${names[seat]}'s deadwood, or tap Gin.` };
  if (fields.upcard === "") return { refusal: "Say which card the first upcard was." };
  const deadwood = gin ? 0 : +fields.knocker_deadwood;
  const limit = reckoner.limits[fields.upcard] ?? reckoner.points.length - 1;
  if (deadwood > limit) return { refusal: `${names[seat]} has ${deadwood} deadwood, but the limit is ${limit}.` };
  const row = fields.big_gin ? reckoner.big_gin : reckoner.points[deadwood];
  const points = row[+fields.defender_deadwood] * (reckoner.doubled.includes(fields.upcard) ? 2 : 1);
  return scored(points < 0 ? 1 - seat : seat, Math.abs(points));
}

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function button(label, action, className = "") {
  const made = element("button", className, label);
  made.addEventListener("click", () => {
    action();
    draw();
    send();
  });
  return made;
}

function question(hand) {
  const answer = (label, value) => button(label, () => amend(hand.key, { clash: null, position: hand.clash.position, answer: value }));
  const choices = hand.refusal
    ? [button("Try again", () => amend(hand.key, { refusal: null })), button("Throw this hand away", () => drop(hand.key), "outline")]
    : [answer("Same hand: keep the sheet", "same"), ...(hand.clash.differs ? [answer("Same hand: use mine", "replace")] : []), answer("A new hand: add mine", "another")];
  const words = hand.refusal ? `Not saved: ${hand.words}. ${hand.refusal}` : hand.clash.question;
  return element("div", "notice warn", element("p", "", isHere(hand) ? words : `From ${hand.match}. ${words}`), ...choices);
}

function draw() {
  const hands = load().filter((hand) => hand.tried);
  const state = JSON.stringify([hands, note]);
  if (state === drawn) return; // Or a button could vanish under a finger.
  drawn = state;
  const parts = note ? [element("p", `notice ${note.tone}`, note.words)] : [];
  for (const hand of hands) {
    const unsent = element("p", "unsent", element("span", "tag", "Unsent"), ` ${hand.words}`);
    parts.push(hand.clash || hand.refusal ? question(hand) : unsent);
  }
  const waiting = hands.filter((hand) => isHere(hand) && !hand.clash && !hand.refusal);
  if (waiting.length) {
    const totals = [...sheet.totals];
    for (const hand of waiting) totals[hand.seat ?? 0] += hand.points;
    const ending = Math.max(...totals) >= reckoner.target ? " That reaches the target." : "";
    const words = `With these: ${names[0]} ${totals[0]}, ${names[1]} ${totals[1]}.${ending} They are kept on this phone, and go when the wifi is back.`;
    parts.push(element("p", "notice warn", words), button("Undo the last unsent hand", () => drop(waiting.at(-1).key), "outline secondary"));
  }
  outbox.replaceChildren(...parts);
}

function show(state) {
  if (state.version <= sheet.version) return;
  sheet = state;
  const parts = document.createElement("template");
  parts.innerHTML = state.html;
  for (const part of [...parts.content.children]) {
    const old = document.getElementById(part.id);
    if (old.textContent !== part.textContent) old.replaceChildren(...part.childNodes);
  }
  document.getElementById("entry").hidden = state.over;
}

async function ask(url, body) {
  const timeout = new AbortController();
  setTimeout(() => timeout.abort(), 8000);
  const headers = { Accept: "application/json" };
  const response = await fetch(url, { method: body ? "POST" : "GET", body, headers, signal: timeout.signal });
  if (response.status === 404) return { refusal: "That match has been paired again or taken away. Tell the organiser." };
  if (response.status === 403) return { refusal: "This phone may no longer score that match. Scan your card again." };
  const answer = await response.json();
  if (url === location.pathname) show(answer);
  return answer;
}

/** The oldest hand of any match that is not held up by a question. */
function nextToSend() {
  const hands = load();
  return hands.find((hand) => hands.find((other) => other.url === hand.url) === hand && !hand.clash && !hand.refusal);
}

async function send() {
  if (sending) return;
  sending = true;
  try {
    for (let hand; (hand = nextToSend()); ) {
      const token = document.cookie.match(/csrftoken=(\w+)/)?.[1] ?? pad.querySelector("[name=csrfmiddlewaretoken]").value;
      const stamp = { key: hand.key, position: hand.position, answer: hand.answer ?? "", csrfmiddlewaretoken: token };
      const { landed, clash, refusal, note: words } = await ask(hand.url, new URLSearchParams({ ...hand.fields, ...stamp }));
      if (landed) {
        drop(hand.key);
        const following = load().find((other) => other.url === hand.url);
        if (following) amend(following.key, { position: landed + 1 });
        else if (isHere(hand) && startedAt) startedAt = landed + 1;
        if (words) note = { tone: "warn", words };
      } else {
        amend(hand.key, { clash, refusal });
      }
    }
  } catch {
    // Offline, or the server is restarting. The timer tries again.
  }
  sending = false;
  markTried();
}

function markTried() {
  save(load().map((hand) => ({ ...hand, tried: true })));
  draw();
}

const nextPosition = () => (load().filter(isHere).at(-1)?.position ?? sheet.position - 1) + 1;

for (const form of pad.querySelectorAll("form[data-hand]")) {
  form.addEventListener("input", () => (startedAt ??= nextPosition()));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const { csrfmiddlewaretoken, key, position, ...fields } = Object.fromEntries(new FormData(form));
    const tap = { fields: JSON.stringify(fields), time: Date.now() };
    if (tap.fields === lastTap.fields && tap.time - lastTap.time < DOUBLE_TAP_MS) return;
    const { refusal, ...score } = reckon(fields);
    note = refusal ? { tone: "bad", words: refusal } : null;
    if (!refusal) {
      const random = Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("-");
      const where = { url: location.pathname, match: names.join(" v "), position: startedAt ?? nextPosition() };
      save([...load(), { key: random, fields, ...where, ...score }]);
      [lastTap, startedAt] = [tap, null];
      form.reset();
      setTimeout(markTried, 700); // A hand that goes at once need not flash up as unsent.
      send();
    }
    document.activeElement.blur();
    scrollTo(0, 0);
    draw();
  });
}

async function refresh() {
  await send();
  if (!document.hidden && !sending) await ask(location.pathname).catch(() => {});
}

addEventListener("online", refresh);
setInterval(refresh, RETRY_MS);
send();
