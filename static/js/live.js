// The browser hands a 304 to htmx as the cached page. Swapping that in would only lose the reader's focus.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const etag = detail.xhr.getResponseHeader("ETag");
  if (!etag || !detail.target.matches("[data-live]")) return;
  if (detail.target.dataset.live === etag) detail.shouldSwap = false;
  detail.target.dataset.live = etag;
});
