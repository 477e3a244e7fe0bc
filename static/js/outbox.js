// What a pad has still to tell the server, oldest first, for all the matches that this phone has scored.
// An item is a hand, which has `fields`, or the taking back of one, which has `act`.
// Each is stored under a name of its own, because tabs that rewrote one list could overwrite each other's hands.
const PREFIX = "upcard-outbox:";
const OLD_STORES = ["upcard-outbox-1", "upcard-outbox-2"]; // Lists. The first had only hands, with no time.

const unstored = new Map(); // Where a browser allows no storage, or has no room.

function attempt(use, otherwise) {
  try {
    return use() ?? otherwise;
  } catch {
    return otherwise;
  }
}

const read = (name) => attempt(() => JSON.parse(localStorage.getItem(name)), null);

export function load() {
  const names = attempt(() => Object.keys(localStorage), []).filter((name) => name.startsWith(PREFIX));
  const stored = names.map(read).filter((item) => item && !unstored.has(item.key));
  return [...stored, ...unstored.values()].sort((one, other) => one.order - other.order);
}

function save(item) {
  try {
    localStorage.setItem(PREFIX + item.key, JSON.stringify(item));
    unstored.delete(item.key);
  } catch {
    unstored.set(item.key, item);
  }
}

export const add = (item) => save({ ...item, order: (load().pop()?.order ?? 0) + 1 });

export function drop(keys) {
  for (const key of keys) {
    unstored.delete(key);
    attempt(() => localStorage.removeItem(PREFIX + key));
  }
}

/** `change` returns the properties that an item is to have, or nothing to leave it alone. */
export function amend(change) {
  for (const item of load()) if (change(item)) save({ ...item, ...change(item) });
}

export const newKey = () => Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("-");

/** Move an old list's items into the outbox. The list is removed only once they are all stored. */
function convert(store) {
  const known = load().map((item) => item.key);
  for (const item of read(store) ?? []) {
    // A null position means that its pad had lost count, so the server compares the hand with the whole sheet.
    if (!known.includes(item.key)) add({ typed: Date.now(), ...item, position: item.position ?? "", tried: true });
  }
  if (!unstored.size) attempt(() => localStorage.removeItem(store));
}

OLD_STORES.forEach(convert);
