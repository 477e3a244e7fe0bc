// Shows, in each question about the rules, the answer that the chosen preset gives.
addEventListener("DOMContentLoaded", () => {
  const preset = document.getElementById("id_preset");
  const show = () => {
    for (const field of document.querySelectorAll("[data-usual]")) {
      const usual = JSON.parse(field.dataset.usual)[preset.value];
      if (field.options) field.options[0].text = `${usual} (as in ${preset.value})`;
      else field.placeholder = `${usual} (as in ${preset.value})`;
    }
  };
  preset.addEventListener("change", show);
  show();
});
