// A hint goes on the felt that it was asked from, so the next move takes it away.
document.addEventListener("click", async (event) => {
  const link = event.target.closest("[data-hint]");
  if (!link) return;
  event.preventDefault();
  const felt = link.closest(".felt");
  const hint = felt.querySelector(".hint") ?? felt.appendChild(document.createElement("p"));
  Object.assign(hint, { className: "hint", role: "status" });
  const response = await fetch(link.href, { headers: { "Upcard-Part": "hint" } }).catch(() => null);
  hint.textContent = response?.ok ? await response.text() : "The site gave no hint. Try again.";
  hint.scrollIntoView({ block: "nearest" });
});
