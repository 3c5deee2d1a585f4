// Comforts for the editor, which works without them.

const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

// Arrow keys move about a grid. In a box with text, left and right first move the caret to its end.
document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (!(key in STEPS) || !target.matches(":is(.grid, .links) td input")) return;
  if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const [down, right] = STEPS[key];
  if (target.type === "text" && right && target.selectionStart !== (right < 0 ? 0 : target.value.length)) return;
  event.preventDefault();
  const cell = target.closest("td");
  const { rows } = cell.closest("table");
  for (let row = cell.parentElement.rowIndex + down, column = cell.cellIndex + right; rows[row]; row += down) {
    const next = rows[row].cells[column]?.querySelector("input:not([type=hidden]), select");
    if (next || !down) return next?.focus();
  }
});

// Leaving a form with edits asks first. One that came back from a refusal or a preview has them already.
let unsaved = document.querySelector("[data-unsaved]") !== null;
document.addEventListener("input", ({ target }) => (unsaved ||= target.form?.matches(".editor") ?? false));
document.addEventListener("submit", ({ target }) => (unsaved &&= !target.matches(".editor")));
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
