// What was ticked or typed under "Who is here" goes along with any button of the desk, and is not left unawares.
const roll = document.getElementById("roll");
const FIELDS = ["here", "was_here", "paid", "was_paid", "name", "member"];
const isChanged = (input) => (input.type === "checkbox" ? input.checked !== input.defaultChecked : input.value !== input.defaultValue);
let sent = false;

document.addEventListener("submit", ({ target: form }) => {
  // `form.action` would be the button of that name.
  sent = !form.hasAttribute("action");
  if (!sent || form === roll) return;
  for (const old of form.querySelectorAll("[data-carried]")) old.remove();
  for (const [name, value] of new FormData(roll)) {
    if (!FIELDS.includes(name)) continue;
    const input = Object.assign(document.createElement("input"), { type: "hidden", name, value });
    input.dataset.carried = "";
    form.append(input);
  }
});

addEventListener("pageshow", () => (sent = false));
addEventListener("beforeunload", (event) => {
  if (!sent && [...roll.querySelectorAll("input")].some(isChanged)) event.preventDefault();
});
