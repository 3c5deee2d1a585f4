// Shows the time that the server says is left. It never reads the computer's own date.

const WARNINGS = [60, 300];
let ticking;

export function countdown(seconds, running, whenOut) {
  clearInterval(ticking);
  const clock = document.querySelector(".clock");
  if (!clock) return;
  clock.hidden = seconds === null;
  if (seconds === null) return;
  const end = performance.now() + 1000 * seconds;
  let before = seconds;

  function tick() {
    const left = Math.max(0, Math.ceil((end - performance.now()) / 1000));
    clock.textContent = `Time left: ${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
    clock.className = left <= WARNINGS[0] ? "clock tag warn" : "clock";
    // A screen reader is told twice, not every second.
    const passed = WARNINGS.find((mark) => left <= mark && mark < before);
    if (passed) document.getElementById("warning").textContent = `${passed === 60 ? "One minute" : "Five minutes"} left.`;
    before = left;
    if (left) return;
    clearInterval(ticking);
    whenOut();
  }

  if (running) ticking = setInterval(tick, 250);
  tick();
}
