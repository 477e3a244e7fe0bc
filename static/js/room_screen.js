// Nobody scrolls the room's screen, so its type is the largest at which everything fits.
const SMALLEST_PX = 10;
const LARGEST_SHARE_OF_HEIGHT = 0.05;
const page = document.documentElement;
const setType = (px) => page.style.setProperty("--type", `${px}px`);

function fits() {
  const room = document.getElementById("room");
  return room.scrollWidth <= room.clientWidth && page.scrollHeight <= page.clientHeight;
}

function fit() {
  let [fitting, tooLarge] = [SMALLEST_PX, innerHeight * LARGEST_SHARE_OF_HEIGHT];
  while (tooLarge - fitting > 0.5) {
    const size = (fitting + tooLarge) / 2;
    setType(size);
    if (fits()) fitting = size;
    else tooLarge = size;
  }
  setType(fitting);
}

fit();
document.fonts.ready.then(fit);
addEventListener("resize", fit);
document.addEventListener("htmx:afterSwap", fit);
