// A new league starts in its organiser's time zone.
const field = document.querySelector("[data-browser-zone]");
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (field && zone && (!field.options || [...field.options].some(({ value }) => value === zone))) field.value = zone;
