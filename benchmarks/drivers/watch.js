// Notes when the page has drawn each new count of verdicts, by the clock that the benchmark also reads.
(() => {
  const count = () => {
    const bar = document.querySelector("#run-top .bar")?.getAttribute("aria-label");
    if (!bar) return document.querySelectorAll(".conditions .mark.passed, .conditions .mark.failed").length;
    return bar.match(/\d+/g).slice(0, 3).reduce((sum, part) => sum + Number(part), 0);
  };
  let last = count();
  const watched = (window.watched = { first: last, shown: [] });
  document.addEventListener("click", (event) => (watched.clicked = Date.now() - performance.now() + event.timeStamp), true);
  new MutationObserver(() => {
    const now = count();
    if (now === last) return;
    last = now;
    // A task that a frame's callback queues runs once that frame is painted.
    requestAnimationFrame(() => setTimeout(() => watched.shown.push([now, Date.now()])));
  }).observe(document.body, { subtree: true, childList: true, attributes: true });
})();
