// <count-down> shows the time until `data-until` by the server's clock, which read `data-now` when it was rendered.
// At zero it gets `data-zero`, by which the style sheet shows a prompt.

/** How many seconds the server's clock is ahead. A pad's offline copy is not news of that, so the last answer is kept. */
function skew(serverNow) {
  const known = JSON.parse(localStorage.getItem("server-clock"));
  if (known && serverNow <= known.at && known.at - serverNow < 86400) return known.skew;
  const fresh = { at: serverNow, skew: serverNow - Date.now() / 1000 };
  localStorage.setItem("server-clock", JSON.stringify(fresh));
  return fresh.skew;
}

export function written(seconds) {
  const [minutes, hours] = [Math.floor(seconds / 60), Math.floor(seconds / 3600)];
  if (hours >= 24) return `${Math.floor(hours / 24)} d ${hours % 24} h`;
  return hours ? `${hours} h ${minutes % 60} min` : `${minutes}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

class CountDown extends HTMLElement {
  connectedCallback() {
    const until = this.dataset.until - skew(Number(this.dataset.now));
    const tick = () => {
      const left = Math.max(0, until - Date.now() / 1000);
      this.textContent = written(Math.ceil(left));
      this.toggleAttribute("data-zero", left === 0);
      if (left) this.timer = setTimeout(tick, (left % 1 || 1) * 1000);
    };
    tick();
  }

  disconnectedCallback() {
    clearTimeout(this.timer);
  }
}

customElements.define("count-down", CountDown);
