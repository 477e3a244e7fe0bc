// A Gin Rummy bot to make your own. Change one thing, then see whether it helped:
//
//     upcard duel bot.js house:simple --games 1000
//
// It speaks the protocol (docs/protocol.md): JSON Lines on standard input and output.
// console.log and console.error go to your bot's log.
const { writeSync } = require("node:fs");
console.log = console.error;

const RANKS = "A23456789TJQK";
const rank = (card) => RANKS.indexOf(card[0]);
const value = (card) => Math.min(rank(card) + 1, 10);
const without = (cards, gone) => cards.filter((card) => !gone.includes(card));

// Try another value with `upcard duel bot.js,caution=3 bot.js`, or search with `upcard tune bot.js caution=0..8`.
const parameters = { caution: 0 };

let hand = [];
let knockLimit = 10;

/** Take the face-up card? */
function takeDiscard(card) {
  // Idea: an ace or a two that does not meld is still worth taking if it lets you knock.
  return deadwood([...hand, card]) < deadwood(hand) + value(card);
}

/** Which of the 11 cards to give up: any but the one just taken. */
function discard(taken) {
  // Idea: keep pairs, and avoid the neighbours of the cards that your opponent took.
  const choices = without(hand, [taken]).map((card) => [deadwood(without(hand, [card])), card]);
  return choices.sort((a, b) => a[0] - b[0])[0][1];
}

/** Asked only when the ten cards left allow a knock. */
function knock() {
  // Idea: gin and undercuts earn a bonus, so it can pay to wait. When?
  return deadwood(hand) <= Math.max(knockLimit - parameters.caution, 0);
}

/** The least deadwood. The lowest card is deadwood, or starts a run, or is in a set. */
function deadwood(cards) {
  if (cards.length === 0) return 0;
  const [first, ...rest] = [...cards].sort((a, b) => rank(a) - rank(b));
  const same = rest.filter((card) => card[0] === first[0]);
  const partners = same.length === 3 ? [same, ...same.map((card) => without(same, [card]))] : [same];
  for (let run = [], next; rest.includes((next = RANKS[rank(first) + run.length + 1] + first[1])); ) {
    partners.push((run = [...run, next]));
  }
  const melded = partners.filter((meld) => meld.length >= 2).map((meld) => deadwood(without(rest, meld)));
  return Math.min(value(first) + deadwood(rest), ...melded);
}

/** The reply to a message, if it needs one. */
function handle(message) {
  switch (message.type) {
    case "hello": {
      // Naming the parameters lets Upcard refuse one that is mistyped.
      const names = Object.keys(parameters);
      Object.assign(parameters, message.parameters);
      return { protocol: 1, parameters: names };
    }
    case "deal":
      [hand, knockLimit] = [message.hand, message.knock_limit];
      return;
    case "offer":
      return { do: takeDiscard(message.card) ? "take" : "pass" };
    case "draw":
      return { do: takeDiscard(message.card) ? "take" : "draw" };
    case "discard": {
      hand.push(message.card);
      const card = discard(message.source === "pile" ? message.card : null);
      hand = without(hand, [card]);
      return { do: deadwood(hand) <= knockLimit && knock() ? "knock" : "discard", card };
    }
    case "sync":
      return {};
  }
}

require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const reply = handle(JSON.parse(line));
  if (reply) writeSync(1, JSON.stringify(reply) + "\n");
});
