// What a pad has still to tell the server, oldest first, for all the matches that this phone has scored.
// An item is a hand, which has `fields`, or the taking back of one, which has `act`.
const STORE = "upcard-outbox-2";
const OLD_STORE = "upcard-outbox-1"; // Only hands, each with a `position` and no time.

let unstored = null; // Where a browser allows no storage.

function read(store) {
  try {
    return JSON.parse(localStorage.getItem(store)) ?? [];
  } catch {
    return [];
  }
}

export const load = () => unstored ?? read(STORE);

function save(items) {
  try {
    localStorage.setItem(STORE, JSON.stringify(items));
    unstored = null;
  } catch {
    unstored = items;
  }
}

export const add = (item) => save([...load(), item]);
export const drop = (keys) => save(load().filter((item) => !keys.includes(item.key)));
export const amend = (change) => save(load().map((item) => ({ ...item, ...change(item) })));
export const newKey = () => Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("-");

/** Move the old format's hands into the outbox. The old copy is removed only once the new one is stored. */
function convertOldStore() {
  const known = load().map((item) => item.key);
  const hands = read(OLD_STORE).filter((hand) => !known.includes(hand.key));
  if (!hands.length) return;
  // A null position means that its pad had lost count, so the server compares the hand with the whole sheet.
  save([...load(), ...hands.map((hand) => ({ ...hand, position: hand.position ?? "", typed: Date.now(), tried: true }))]);
  if (!unstored) localStorage.removeItem(OLD_STORE);
}

convertOldStore();
