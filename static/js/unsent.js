// Every page but a pad runs this, so that hands which a pad could not send go from wherever the player looks next.
import * as outbox from "./outbox.js";

let started = false;

async function start() {
  if (started || !outbox.load().length) return;
  started = true;
  try {
    keepSending(await import("./delivery.js"));
  } catch {
    started = false;
  }
}

function keepSending({ RETRY_MS, drawHold, drawUnsent, element, held, page, sync }) {
  const notices = Object.assign(element("div", ""), { id: "outbox" });
  notices.setAttribute("aria-live", "polite");
  document.querySelector("main").prepend(notices);
  const told = new Map(); // By a pad's address: what has become of its hands.
  let [drawn, syncing] = ["", false];

  page.answered = (url, { landed, question, kept, error, note }, [{ match, act, words }]) => {
    if (kept) told.set(url, ["warn", kept]);
    else if (landed) told.set(url, ["good", `This phone's unsent hands of ${match} have reached the sheet. ${note}`]);
    else if (act && words && error) told.set(url, ["bad", `${words}, in ${match}: ${error}`]);
    // The page came with the same news, or older.
    if (landed || question) document.querySelectorAll(`.kept.asking[data-pad="${url}"]`).forEach((old) => old.remove());
  };

  page.draw = () => {
    const items = outbox.load().filter((item) => item.words);
    const state = JSON.stringify([items, [...held], [...told]]);
    if (state === drawn) return; // Or a button could vanish under a finger.
    drawn = state;
    notices.replaceChildren(
      ...[...told.values()].map(([tone, words]) => element("p", `notice ${tone}`, words)),
      ...[...held].flatMap(([url, hold]) => drawHold(url, hold)),
      ...items.filter((item) => !held.get(item.url)?.keys.includes(item.key)).map(drawUnsent),
    );
  };

  async function send() {
    const justTyped = outbox.load().some((item) => !item.tried && Date.now() - item.typed < RETRY_MS);
    if (syncing || justTyped) return; // Its own pad, in another tab, is where any answer should be seen.
    syncing = true;
    await sync();
    syncing = false;
  }

  addEventListener("online", send);
  setInterval(send, RETRY_MS);
  send();
}

// Another tab may take hands later, and Back may bring this page out of the browser's cache.
for (const event of ["storage", "pageshow", "online"]) addEventListener(event, start);
start();
