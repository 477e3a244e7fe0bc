// Over HTTP/1 a browser opens six connections to a site, and a table's stream keeps one. So only the tabs that were
// used last have a stream. Web Locks would do this, but a site on a local network is not a secure context.
const MOST_STREAMS = 3;
const channel = new BroadcastChannel("card-tables");
const thisTab = Math.random();
const usedSince = new Set();

export const mayStream = () => usedSince.size < MOST_STREAMS;

export function claimStream() {
  usedSince.clear();
  channel.postMessage({ tab: thisTab, open: true });
}

export function onStreamLost(lost) {
  channel.onmessage = ({ data: { tab, open } }) => {
    if (!mayStream()) return;
    if (open) usedSince.add(tab);
    else usedSince.delete(tab);
    if (!mayStream()) lost();
  };
}

addEventListener("pagehide", () => channel.postMessage({ tab: thisTab, open: false }));
