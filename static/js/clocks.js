// The clocks at a card table, which count down between the server's readings, and the sign that a player is there.
import { written } from "./countdown.js";

let readAt = performance.now();

function draw(clock, passed) {
  const move = clock.dataset.move - passed;
  const reserve = Math.max(0, Number(clock.dataset.reserve) + Math.min(0, move));
  clock.textContent = written(Math.max(0, move)) + (reserve ? ` + ${written(reserve)}` : "");
  clock.classList.toggle("short", clock.matches(".running") && Math.max(0, move) + reserve < 20);
}

// It goes on while the phone is offline, as the real one does if the opponent is there.
function tick() {
  const clock = document.querySelector("#room .clock.running");
  if (clock) draw(clock, (performance.now() - readAt) / 1000);
}

// Count from the readings that have just been put on the page.
export function runClocks() {
  readAt = performance.now();
  tick();
}

// Each pair has the near seat's first.
export function setClocks(readings, present) {
  [".near", ".far"].forEach((seat, place) => {
    const [clock, sign] = [".clock", ".presence"].map((part) => document.querySelector(`#room ${seat} ${part}`));
    if (clock) {
      const { running, move, reserve } = readings[place];
      Object.assign(clock.dataset, { move, reserve });
      clock.classList.toggle("running", running);
      draw(clock, 0);
    }
    if (sign) {
      sign.textContent = present[place] ? "here" : "away";
      sign.className = `presence ${sign.textContent}`;
    }
  });
  runClocks();
}

setInterval(tick, 250);
