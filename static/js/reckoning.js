// Scores for a pad that is offline, looked up in the server's own table of answers.
const reckoner = JSON.parse(document.getElementById("reckoner").textContent);
export const names = JSON.parse(document.getElementById("pad").dataset.names);

/** Who scores what; or why the hand cannot be. */
export function reckon(fields) {
  if (fields.cancelled) return { points: 0, words: "Cancelled" };
  const scored = (seat, points) => ({ seat, points, words: `${names[seat]} ${reckoner.partners ? "score" : "scores"} ${points}` });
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

const reached = (totals) => reckoner.target !== null && Math.max(...totals) >= reckoner.target;
const signed = ({ seat, points }) => (seat ? -points : points);

/** Hollywood's three games before their bonuses, from each hand's points: negative for the second seat. */
export function columns(won) {
  const [games, reach] = [[0, 1, 2].map(() => [0, 0]), [0, 0]];
  for (const points of won.filter(Boolean)) {
    const [seat, firstOpen] = [+(points < 0), games.findIndex((totals) => !reached(totals))];
    reach[seat] = Math.max(reach[seat], firstOpen) + 1;
    for (const totals of games.slice(0, reach[seat])) if (!reached(totals)) totals[seat] += Math.abs(points);
  }
  return games;
}

function inColumns(won) {
  const games = columns(won);
  const winners = games.map((totals) => (reached(totals) ? +(totals[1] > totals[0]) : null));
  const each = games.map((totals, game) => {
    const closed = winners[game] === null ? "" : ` to ${names[winners[game]]}`;
    return `Game ${game + 1}: ${totals.join("–")}${closed}.`;
  });
  const wins = [0, 1].map((seat) => winners.filter((winner) => winner === seat).length);
  const end = `That ends the match: ${names[+(wins[1] > wins[0])]} wins ${Math.max(...wins)}–${Math.min(...wins)}.`;
  return ["", ...each, winners.includes(null) ? "" : `${end}\n`].join("\n");
}

/** With partners: the deals that both tables have finished are netted, as far as this phone knows of the other's. */
function netted(won, beside) {
  const totals = [0, 0];
  let deals = 0;
  for (; deals < Math.min(won.length, beside.length) && !reached(totals); deals++) {
    const net = won[deals] + beside[deals];
    totals[+(net < 0)] += Math.abs(net);
  }
  const waiting = won.length > deals ? ` The other table's deal ${deals + 1} has not reached this phone.` : "";
  return `${names[0]} ${totals[0]}, ${names[1]} ${totals[1]}.${reached(totals) ? " That reaches the target." : waiting}`;
}

/** How the match stands with these hands added to the board's totals, in words. */
export function standing(start, hands) {
  if (reckoner.hollywood) return inColumns([...start, ...hands.map(signed)]);
  if (reckoner.partners) return netted([...start.won, ...hands.map(signed)], start.beside);
  let [totals, game] = [[...start], ""];
  for (const hand of hands) {
    if (reached(totals) && reckoner.several_games) [totals, game] = [[0, 0], ", in a new game"];
    totals[hand.seat ?? 0] += hand.points;
  }
  return `${names[0]} ${totals[0]}, ${names[1]} ${totals[1]}${game}.${reached(totals) ? " That reaches the target." : ""}`;
}
