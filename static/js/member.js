// A member's own page. It polls with the stamp of what it shows, and chimes and changes its title when there is news.
import { chime } from "./chime.js";

const part = document.getElementById("own");
const seen = () => document.getElementById("seen");
const newsIn = (root) => [...root.querySelector("#seen").content.children];
const known = new Set(newsIn(part).map((item) => item.dataset.key));
const isNew = (item) => !known.has(item.dataset.key);
const titleEnd = document.title.slice(document.title.lastIndexOf(" · "));
let chosen = [];

// Whoever comes back to the page gets all the news at once, other people's included.
part.addEventListener("htmx:configRequest", ({ detail }) => {
  const isBack = detail.triggeringEvent?.type === "visibilitychange" && !document.hidden;
  detail.headers["Upcard-Seen"] = isBack ? "nothing" : seen().dataset.stamp;
});

// A swap would close a list from which the member is choosing, so only news interrupts that.
part.addEventListener("htmx:beforeSwap", ({ detail }) => {
  chosen = [...part.querySelectorAll("select")].map(({ id, value }) => [id, value]);
  const list = part.querySelector("select:focus");
  if (!detail.shouldSwap || !list || list.value) return;
  detail.shouldSwap = newsIn(new DOMParser().parseFromString(detail.serverResponse, "text/html")).some(isNew);
});

part.addEventListener("htmx:afterSwap", () => {
  for (const [id, value] of chosen) {
    const list = document.getElementById(id);
    if (list) list.value = value;
  }
  const fresh = newsIn(part).filter(isNew);
  document.title = (fresh[0]?.textContent ?? seen().dataset.headline) + titleEnd;
  document.getElementById("headline").textContent = fresh[0]?.textContent ?? "";
  if (!fresh.length) return;
  for (const item of fresh) known.add(item.dataset.key);
  scrollTo(0, 0);
  chime();
});
