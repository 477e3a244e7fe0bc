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

document.addEventListener("click", ({ target }) => target.matches("[data-print]") && print());
