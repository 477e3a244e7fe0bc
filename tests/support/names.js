// What keeps a reader from finding these words on the page: one that is clipped, broken, spilt or tiny.
(words) => {
  const SMALLEST_PX = 10;
  const faults = new Set();
  const pattern = new RegExp(words.join("|"), "g");
  const outside = (rect, box) => rect.left < box.left - 1 || rect.right > box.right + 1;
  const beneath = (rect, box) => (rect.top + rect.bottom) / 2 > box.bottom;

  function faultOf(rects, element) {
    const [rect] = rects;
    if (rects.some((other) => other.top !== rect.top || other.left > rect.right + 1)) return "broken";
    if (parseFloat(getComputedStyle(element).fontSize) < SMALLEST_PX) return "tiny";
    for (let around = element; around !== document.documentElement; around = around.parentElement) {
      const { overflowX, overflowY } = getComputedStyle(around);
      const box = around.getBoundingClientRect();
      // A wide table may scroll in its own frame.
      if (overflowX === "auto") return;
      if (overflowX !== "visible" && outside(rect, box)) return "clipped";
      if (["hidden", "clip"].includes(overflowY) && beneath(rect, box)) return "clipped";
      if (around.matches("td, th, dt, label, button, section, body") && outside(rect, box)) return "spilt";
    }
  }

  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const { currentNode: text } = walker;
    const element = text.parentElement;
    if (element.closest(".visually-hidden, select, textarea, svg") || !element.checkVisibility()) continue;
    for (const { 0: word, index } of text.data.matchAll(pattern)) {
      const range = new Range();
      range.setStart(text, index);
      range.setEnd(text, index + word.length);
      const rects = [...range.getClientRects()];
      const fault = rects.length && faultOf(rects, element);
      if (fault) faults.add(`${word} is ${fault} in <${element.localName}> of .${element.closest("[class]").className}`);
    }
  }
  return [...faults];
}
