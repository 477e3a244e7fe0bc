// At a table of two people: the chime, greetings as they are said, and the way on to a rematch.
import { chime } from "./chime.js";

const GREETING_MS = 5000;
const find = (selector) => document.querySelector(selector);
const greetingsIn = (room) => [...room.querySelectorAll(".said > span")];
// What the player should come back for.
const calls = () => ["#room[data-my-turn]", "[data-offered]", "#room .seat"].filter(find);

let lastGreeting = Number(greetingsIn(document).at(-1)?.dataset.number ?? 0);
let called = calls();
let offering = Boolean(find("[data-offering]"));
const rematchWasKnown = Boolean(find("[data-rematch]"));

function announce(words) {
  const bubble = find("#greeted").appendChild(words);
  setTimeout(() => bubble.remove(), GREETING_MS);
}

// The greetings are below the cards, and an organiser's notice pushes the cards down.
function bringTableIntoView() {
  for (const edge of [".far", ".near + .moves button"]) find(edge)?.scrollIntoView({ block: "nearest" });
}

document.addEventListener("submit", ({ target }) => target.matches(".greetings") && bringTableIntoView());

// A greeting leaves the moment alone, so the room around it may not be replaced.
document.addEventListener("room:received", ({ detail: fresh }) => {
  const news = greetingsIn(fresh).filter(({ dataset }) => Number(dataset.number) > lastGreeting);
  for (const greeting of news) {
    lastGreeting = Number(greeting.dataset.number);
    if (!("own" in greeting.dataset)) announce(greeting.cloneNode(true));
  }
  find(".said")?.replaceChildren(...greetingsIn(fresh).map((greeting) => greeting.cloneNode(true)));
});

document.addEventListener("room:shown", () => {
  const before = called;
  called = calls();
  const isCalled = called.some((call) => !before.includes(call));
  if (isCalled && find("[data-chime]")) chime();
  if (isCalled || find("#room[data-my-turn]")) bringTableIntoView();
  if (offering && !find("[data-offering], [data-rematch]")) announce(Object.assign(document.createElement("span"), { textContent: "No rematch this time." }));
  offering = Boolean(find("[data-offering]"));
  // Someone who opens the old table later has come to look at it, and stays.
  if (!rematchWasKnown && find("[data-rematch]")) location.assign(find("[data-rematch]").href);
});
