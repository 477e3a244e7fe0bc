// A player's cards under their finger: discarding one, and their order. That is in melds, as the server sends them,
// or their own, which this browser remembers.
const DRAG_PX = 16;
const held = () => document.querySelector("#room:has([data-sort]) .near .held");
const kept = JSON.parse(localStorage.getItem("holding")) ?? { own: false, order: [] };
let inMelds = [];

export function arrange() {
  inMelds = [...(held()?.children ?? [])];
  const { address, deal } = document.getElementById("room").dataset;
  if (held() && kept.deal !== address + deal) Object.assign(kept, { deal: address + deal, order: [] });
  lay();
}

function lay() {
  const row = held();
  if (!row) return;
  const place = (card) => kept.order.indexOf(card.dataset.card) >>> 0; // A new card goes last.
  row.append(...(kept.own ? inMelds.toSorted((one, other) => place(one) - place(other)) : inMelds));
  row.classList.toggle("own", kept.own);
  Object.assign(document.querySelector("[data-sort]"), { hidden: false, textContent: kept.own ? "Group in melds" : "My own order" });
  if (kept.own) kept.order = [...row.children].map((card) => card.dataset.card);
  localStorage.setItem("holding", JSON.stringify(kept));
}

function move(card, to) {
  const order = [...held().children].map((each) => each.dataset.card).filter((each) => each !== card);
  Object.assign(kept, { own: true, order: order.toSpliced(Math.max(0, to), 0, card) });
  lay();
}

document.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-sort]")) return;
  kept.own = !kept.own;
  lay();
});

function discard(card) {
  card.querySelector("input").checked = true;
  document.querySelector(".moves [value=discard]").click();
}

// The card that the pointer went down on.
let grip = null;
let tappedAgain = null;

function overPiles({ clientX, clientY }) {
  const { left, right, top, bottom } = document.querySelector(".middle").getBoundingClientRect();
  return left <= clientX && clientX <= right && top <= clientY && clientY <= bottom;
}

function lift(event) {
  if (!grip.lifted) {
    // On its way out of the row it may have passed other cards.
    Object.assign(kept, grip.kept);
    lay();
    grip.lifted = grip.card.classList.toggle("lifted", true);
  }
  grip.card.style.translate = `${event.clientX - grip.x}px ${event.clientY - grip.y}px`;
  document.querySelector(".pile").classList.toggle("target", overPiles(event));
}

function release() {
  grip?.card.classList.remove("lifted");
  grip?.card.style.removeProperty("translate");
  document.querySelector(".pile")?.classList.remove("target");
  grip = null;
}

document.addEventListener("pointerdown", ({ target, clientX: x, clientY: y, button }) => {
  release();
  const card = target.closest(".card");
  grip = card && card.parentElement === held() && button === 0 ? { card, x, y, kept: { ...kept } } : null;
  tappedAgain = grip && card.querySelector(":checked");
});
document.addEventListener("pointermove", (event) => {
  const { clientX, clientY, buttons } = event;
  if (!grip || !buttons || !held()) return;
  if (!grip.moving && Math.hypot(clientX - grip.x, clientY - grip.y) < DRAG_PX) return;
  // The opponent's move redraws the room.
  grip.card = held().querySelector(`[data-card="${grip.card.dataset.card}"]`) ?? grip.card;
  if (!grip.card.isConnected) return;
  grip.moving = true;
  tappedAgain = null;
  const mayGo = grip.card.querySelector("input");
  if (grip.lifted || (mayGo && clientY < held().getBoundingClientRect().top)) return lift(event);
  if (Math.abs(clientX - grip.x) < DRAG_PX && !grip.sorting) return;
  grip.sorting = true;
  const cards = [...held().children];
  const to = Math.max(0, cards.findLastIndex((card) => card.getBoundingClientRect().left <= clientX));
  if (cards[to] !== grip.card) move(grip.card.dataset.card, to);
});
document.addEventListener("pointerup", (event) => {
  const dropped = grip?.lifted && grip.card.isConnected && overPiles(event) && grip.card;
  release();
  if (dropped) discard(dropped);
});
document.addEventListener("pointercancel", release);
document.addEventListener("click", ({ target }) => {
  const again = target === tappedAgain;
  if (target.matches("input")) tappedAgain = null;
  if (again) discard(target.parentElement);
});

document.addEventListener("keydown", (event) => {
  const step = event.shiftKey && { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const chosen = held()?.querySelector(":checked");
  if (!step || !chosen) return;
  event.preventDefault();
  move(chosen.value, [...held().children].indexOf(chosen.parentElement) + step);
  chosen.focus();
});
