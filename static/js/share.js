// Copy and Share beside a link: `{% include "layout/share.html" %}`. Share is shown only where the browser has it.
const COPIED_MS = 2000;

async function copy(field) {
  field.select();
  try {
    await navigator.clipboard.writeText(field.value);
    return true;
  } catch {
    // A page on plain HTTP, as on a club's wifi, has no `navigator.clipboard`.
    return document.execCommand("copy");
  }
}

document.addEventListener("click", async ({ target }) => {
  const field = target.closest(".share")?.querySelector("input, textarea");
  if (!field) return;
  if (target === field) field.select();
  const shared = field.matches("textarea") ? { text: field.value } : { text: target.dataset.share, url: field.value };
  // It rejects when the person closes the sheet.
  if (target.matches("[data-share]")) navigator.share(shared).catch(() => {});
  if (target.matches("[data-copy]")) {
    const label = (target.dataset.label ??= target.textContent);
    target.textContent = (await copy(field)) ? "Copied" : "Copy it by hand";
    setTimeout(() => (target.textContent = label), COPIED_MS);
  }
});

document.documentElement.classList.add("can-copy");
document.documentElement.classList.toggle("can-share", "share" in navigator);
