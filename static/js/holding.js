// The order of a player's cards: in melds, as the server sends them, or their own, which this browser remembers.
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

let dragged = null;
document.addEventListener("pointerdown", ({ target, clientX }) => {
  const card = target.closest(".card");
  dragged = card && card.parentElement === held() ? { card: card.dataset.card, from: clientX } : null;
});
document.addEventListener("pointermove", ({ clientX, buttons }) => {
  if (!dragged || !buttons || !held() || (!dragged.moving && Math.abs(clientX - dragged.from) < 16)) return;
  dragged.moving = true;
  const cards = [...held().children];
  const to = Math.max(0, cards.findLastIndex((card) => card.getBoundingClientRect().left <= clientX));
  if (cards[to].dataset.card !== dragged.card) move(dragged.card, to);
});
for (const ending of ["pointerup", "pointercancel"]) document.addEventListener(ending, () => (dragged = null));

document.addEventListener("keydown", (event) => {
  const step = event.shiftKey && { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const chosen = held()?.querySelector(":checked");
  if (!step || !chosen) return;
  event.preventDefault();
  move(chosen.value, [...held().children].indexOf(chosen.parentElement) + step);
  chosen.focus();
});
