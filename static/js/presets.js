// Shows, in each question about the rules, the answer that the chosen preset gives.
addEventListener("DOMContentLoaded", () => {
  const preset = document.getElementById("id_preset");
  const show = () => {
    for (const field of document.querySelectorAll("[data-usual]")) {
      const usual = JSON.parse(field.dataset.usual)[preset.value];
      const hint = `${usual} (${preset.value ? `as in ${preset.value}` : "as usual"})`;
      if (field.options) field.options[0].text = hint;
      else field.placeholder = hint;
    }
  };
  preset.addEventListener("change", show);
  show();
});
