// The keyboard at the card table. A key presses whatever has it as its data-key.
const waiting = [];

function press(key) {
  const cards = [...document.querySelectorAll(".held input")];
  const move = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (move && cards.length) {
    const chosen = cards.findIndex((card) => card.checked);
    const next = cards.at(chosen < 0 ? -1 : (chosen + move) % cards.length);
    next.checked = true;
    next.focus();
    return true;
  }
  const control = [...document.querySelectorAll("[data-key]:not(:disabled)")].find((each) => each.dataset.key === key);
  control?.click();
  return Boolean(control);
}

let busy = false;
for (const start of ["htmx:beforeRequest", "room:busy"]) document.addEventListener(start, () => (busy = true));
for (const ending of ["htmx:afterSettle", "htmx:sendError", "htmx:responseError", "room:ready"]) {
  document.addEventListener(ending, () => {
    busy = false;
    while (waiting.length && !busy) press(waiting.shift());
  });
}

document.addEventListener("keydown", (event) => {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const ownKey = key === "Enter" && event.target.matches("a, button, summary");
  if (ownKey || event.altKey || event.ctrlKey || event.metaKey || event.target.matches("select, input:not([name=card])")) return;
  if (event.shiftKey && key.startsWith("Arrow")) return;
  // Keys that come while the next step is on its way are kept, unless one is being held down.
  if (busy && !event.repeat) waiting.push(key);
  else if (!busy && press(key)) event.preventDefault();
});
