// Scores for a pad that is offline, looked up in the server's own table of answers.
const reckoner = JSON.parse(document.getElementById("reckoner").textContent);
export const names = JSON.parse(document.getElementById("pad").dataset.names);

/** Who scores what; or why the hand cannot be. */
export function reckon(fields) {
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

/** How the game stands with these hands added to its totals, in words. */
export function standing(start, hands) {
  const reached = (totals) => reckoner.target !== null && Math.max(...totals) >= reckoner.target;
  let [totals, game] = [[...start], ""];
  for (const hand of hands) {
    if (reached(totals) && reckoner.several_games) [totals, game] = [[0, 0], ", in a new game"];
    totals[hand.seat ?? 0] += hand.points;
  }
  return `${names[0]} ${totals[0]}, ${names[1]} ${totals[1]}${game}.${reached(totals) ? " That reaches the target." : ""}`;
}
