// Scores for a pad that is offline. A hand's points are looked up in a table that the server made. Running totals depend
// on every hand so far, so they are added up here, and tests/league/pad/test_variants.py compares them with the kit's.
const table = JSON.parse(document.getElementById("score-table").textContent);
export const names = JSON.parse(document.getElementById("pad").dataset.names);

/** Who scores what; or why the hand cannot be. */
export function scoreHand(fields) {
  if (fields.cancelled) return { points: 0, words: "Cancelled" };
  const scored = (seat, points) => ({ seat, points, words: `${names[seat]} ${table.partners ? "score" : "scores"} ${points}` });
  if (fields.winner) return scored(+fields.winner, +fields.points);
  const [seat, gin] = [+fields.knocker, fields.gin || fields.big_gin];
  if (!gin && fields.knocker_deadwood === "") return { error: `Give ${names[seat]}'s deadwood, or tap Gin.` };
  if (fields.upcard === "") return { error: "Say which card the first upcard was." };
  const deadwood = gin ? 0 : +fields.knocker_deadwood;
  const limit = table.limits[fields.upcard] ?? table.points.length - 1;
  if (deadwood > limit) return { error: `${names[seat]} has ${deadwood} deadwood, but the limit is ${limit}.` };
  const row = fields.big_gin ? table.big_gin : table.points[deadwood];
  const points = row[+fields.defender_deadwood] * (table.doubled.includes(fields.upcard) ? 2 : 1);
  return scored(points < 0 ? 1 - seat : seat, Math.abs(points));
}

const reached = (totals, target = table.target) => target !== null && Math.max(...totals) >= target;
const signed = ({ seat, points }) => (seat ? -points : points);

/** Hollywood's three games before their bonuses, from each hand's points: negative for the second seat. */
export function hollywoodTotals(won, target) {
  const [games, reach] = [[0, 1, 2].map(() => [0, 0]), [0, 0]];
  for (const points of won.filter(Boolean)) {
    const [seat, firstOpen] = [+(points < 0), games.findIndex((totals) => !reached(totals, target))];
    reach[seat] = Math.max(reach[seat], firstOpen) + 1;
    for (const totals of games.slice(0, reach[seat])) if (!reached(totals, target)) totals[seat] += Math.abs(points);
  }
  return games;
}

function hollywoodStanding(won) {
  const games = hollywoodTotals(won, table.target);
  const winners = games.map((totals) => (reached(totals) ? +(totals[1] > totals[0]) : null));
  const each = games.map((totals, game) => {
    const closed = winners[game] === null ? "" : ` to ${names[winners[game]]}`;
    return `Game ${game + 1}: ${totals.join("–")}${closed}.`;
  });
  const wins = [0, 1].map((seat) => winners.filter((winner) => winner === seat).length);
  const end = `That ends the match: ${names[+(wins[1] > wins[0])]} wins ${Math.max(...wins)}–${Math.min(...wins)}.`;
  return ["", ...each, winners.includes(null) ? "" : `${end}\n`].join("\n");
}

/** Partners' totals before bonuses, from both tables' points. A deal counts once both tables have finished it. */
export function partnersTotals(won, beside, target, handLimit) {
  const totals = [0, 0];
  let [deals, scored] = [0, 0];
  const over = () => reached(totals, target) || scored === handLimit;
  for (; deals < Math.min(won.length, beside.length) && !over(); deals++) {
    const net = won[deals] + beside[deals];
    totals[+(net < 0)] += Math.abs(net);
    if (net) scored++;
  }
  return { totals, deals, over: over() };
}

function partnersStanding(won, beside) {
  const { totals, deals, over } = partnersTotals(won, beside, table.target, table.hand_limit);
  const end = reached(totals) ? " That reaches the target." : " That ends the game.";
  const waiting = won.length > deals ? ` The other table's deal ${deals + 1} has not reached this phone.` : "";
  return `${names[0]} ${totals[0]}, ${names[1]} ${totals[1]}.${over ? end : waiting}`;
}

/** How the match stands with these hands added to the board's totals, in words. */
export function standing(start, hands) {
  if (table.hollywood) return hollywoodStanding([...start, ...hands.map(signed)]);
  if (table.partners) return partnersStanding([...start.won, ...hands.map(signed)], start.beside);
  let [totals, game] = [[...start], ""];
  for (const hand of hands) {
    if (reached(totals) && table.several_games) [totals, game] = [[0, 0], ", in a new game"];
    totals[hand.seat ?? 0] += hand.points;
  }
  return `${names[0]} ${totals[0]}, ${names[1]} ${totals[1]}${game}.${reached(totals) ? " That reaches the target." : ""}`;
}
