// Cards on their way between the piles and the hands, so that one sees what the opponent took.
const FLIGHT_MS = 380;
const box = (element) => element?.getBoundingClientRect();
const flights = (room) => [...(room.querySelector(".felt template")?.content.children ?? [])];

export function measure(room) {
  const cards = [...room.querySelectorAll(".near .card")].map((card) => [card.dataset.card, box(card)]);
  return {
    deal: room.dataset.deal,
    made: Number(flights(room).at(-1)?.dataset.made ?? 0),
    cards: new Map(cards),
    top: room.querySelector(".pile")?.dataset.top,
  };
}

export function animate(room, before) {
  const [stock, pile] = [".stock", ".pile"].map((name) => room.querySelector(`${name} > :is(.card-face, .no-card)`));
  if (!pile || matchMedia("(prefers-reduced-motion)").matches) return;
  const sameHand = before.deal === room.dataset.deal;
  for (const card of room.querySelectorAll(".near .card")) {
    const { card: name } = card.dataset;
    const from = (sameHand && before.cards.get(name)) || box(sameHand && name === before.top ? pile : stock);
    const to = box(card);
    card.animate({ transform: [`translate(${from.x - to.x}px, ${from.y - to.y}px)`, "none"] }, { duration: 250, easing: "ease-out" });
  }
  let delay = 0;
  for (const flight of flights(room)) {
    const { made, by, card, do: what } = flight.dataset;
    const own = by === "near" && before.cards.size;
    if ((sameHand && made <= before.made) || (own && what !== "discard")) continue;
    const hand = (own && before.cards.get(card)) || box(room.querySelector(`.${by} .face-down > :nth-child(5)`) ?? pile);
    const [from, to] = what === "discard" ? [hand, box(pile)] : [box(what === "take" ? pile : stock), hand];
    const duration = what === "take" ? 2 * FLIGHT_MS : FLIGHT_MS;
    const flying = flight.cloneNode(true);
    if (!card) flying.append(stock.cloneNode(true)); // A card's back is large, so the server sends only one.
    fly(room, flying, from, to, { delay, duration, easing: "ease-in-out" });
    delay += duration;
  }
  // The pile shows its last card when that has landed.
  if (delay) pile.animate({ opacity: [0.15, 0.15] }, delay);
}

function fly(room, card, from, to, timing) {
  const at = ({ x, y }) => `${x}px ${y}px`;
  room.querySelector(".felt").append(card);
  card.animate({ translate: [at(from), at(to)], opacity: [1, 1] }, timing).onfinish = () => card.remove();
}
