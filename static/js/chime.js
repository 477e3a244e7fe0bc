// A chime and a buzz, for any page that has news. `{% include "layout/chime.html" %}` is their switch, which this
// browser remembers for the whole site. A browser stays silent until the page has been touched.
const NOTES = [660, 880];
const NOTE_SECONDS = 0.14;
let audio;

const isOn = () => localStorage.getItem("chime") !== "off";

export function chime() {
  if (!isOn() || !audio) return;
  navigator.vibrate?.(120);
  // Notes that are given to a suspended context would all sound later, at the next touch.
  if (audio.state !== "running") return;
  NOTES.forEach((frequency, place) => {
    const start = audio.currentTime + place * NOTE_SECONDS;
    const [tone, volume] = [new OscillatorNode(audio, { frequency }), new GainNode(audio)];
    volume.gain.setValueAtTime(0.15, start).exponentialRampToValueAtTime(0.001, start + 3 * NOTE_SECONDS);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 3 * NOTE_SECONDS);
  });
}

// Call it after putting a switch on the page other than by htmx.
export function showChimeSwitches() {
  for (const box of document.querySelectorAll("[data-chime]")) {
    box.checked = isOn();
    box.closest("label").hidden = false;
  }
}

function wakeAudio() {
  if (isOn() && navigator.userActivation?.hasBeenActive !== false) return (audio ??= new AudioContext()).resume();
}

document.addEventListener("change", async ({ target }) => {
  if (!target.matches("[data-chime]")) return;
  localStorage.setItem("chime", target.checked ? "on" : "off");
  await wakeAudio();
  chime();
});
for (const touch of ["click", "keydown"]) document.addEventListener(touch, wakeAudio);
document.addEventListener("htmx:afterSettle", showChimeSwitches);
addEventListener("storage", showChimeSwitches);
// A tap on the page that led here may count too.
if (navigator.userActivation?.hasBeenActive) wakeAudio();
showChimeSwitches();
