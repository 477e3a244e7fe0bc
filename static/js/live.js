// The browser hands a 304 to htmx as the cached page. Swapping that in would only lose the reader's focus.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const etag = detail.xhr.getResponseHeader("ETag");
  if (!etag || !detail.target.matches("[data-live]")) return;
  if (detail.target.dataset.live === etag) detail.shouldSwap = false;
  detail.target.dataset.live = etag;
});

// A part that refreshes itself waits while the reader has opened something in it, or is typing there.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const busy = "[data-unless-busy]:has(details[open], select:focus, input:focus)";
  if (detail.target.matches(busy)) detail.shouldSwap = false;
});

// Whatever the reader has opened or closed stays so when its part is replaced.
const toggled = new Map();
document.addEventListener("click", ({ target }) => {
  const summary = target.closest("summary");
  if (summary) toggled.set(summary.textContent, !summary.parentElement.open);
});
document.addEventListener("htmx:afterSwap", ({ target }) => {
  for (const summary of target.querySelectorAll("summary")) {
    if (toggled.has(summary.textContent)) summary.parentElement.open = toggled.get(summary.textContent);
  }
  // A live part also carries what belongs elsewhere on the page, such as the rounds in its heading.
  for (const part of target.querySelectorAll("template[data-fills]")) {
    const place = document.getElementById(part.dataset.fills);
    if (place && place.innerHTML !== part.innerHTML) place.innerHTML = part.innerHTML;
  }
});

const STOP_POLLING = 286;
document.addEventListener("htmx:afterRequest", ({ target, detail }) => {
  if (!target.matches("[data-live]")) return;
  target.classList.toggle("lost", !detail.successful);
  if (detail.xhr.status !== STOP_POLLING) return;
  const { event } = target.dataset;
  document.querySelectorAll(`[data-until-finished="${event}"]`).forEach((each) => each.remove());
  document.querySelectorAll(`[data-once-finished="${event}"]`).forEach((each) => (each.hidden = false));
});

document.addEventListener("click", ({ target }) => target.matches("[data-print]") && print());
