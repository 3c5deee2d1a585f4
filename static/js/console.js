// The console's search: matches appear as one types, and are recorded from the keyboard.
import "./page.js";

const box = document.getElementById("q");
const matches = document.getElementById("matches");
let latest = Promise.resolve();
let waiting;

const choices = () => [...matches.querySelectorAll("li:has(form)")];
const current = () => matches.querySelector("[aria-current]");

function choose(choice) {
  current()?.removeAttribute("aria-current");
  choice?.setAttribute("aria-current", "true");
  choice?.scrollIntoView({ block: "nearest" });
}

async function search() {
  waiting?.abort();
  waiting = new AbortController();
  const query = new URLSearchParams(new FormData(box.form));
  const reply = await fetch(`${location.pathname}/matches?${query}`, { signal: waiting.signal });
  if (!reply.ok || reply.redirected) return box.form.submit();
  matches.innerHTML = await reply.text();
  choose(matches.querySelector("li:first-child:has(form)"));
}

async function record(outcome) {
  await latest;
  // Only a match for what is in the box now, and never one further down that merely came next.
  if (matches.firstElementChild.dataset.for !== box.value) return box.form.submit();
  const values = current()?.querySelector(".values");
  if (values) (values.querySelector("[data-wanted]") ?? values.firstElementChild).focus();
  else current()?.querySelector(`[value="${outcome}"][name="outcome"]`)?.click();
}

// Among a finding's values, digits and arrows only move. Enter records.
let digits = { typed: "", at: 0 };
function moveAmongValues(event) {
  const within = event.target.closest(".values");
  const values = within ?? document.querySelector("[data-digits]");
  if (!values) return;
  const all = [...values.children];
  const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
  if (within && step) {
    all.at((all.indexOf(event.target) + step) % all.length).focus();
  } else if (/^\d$/.test(event.key)) {
    const spelling = (typed) => all.find((one) => one.value === typed);
    const longer = event.timeStamp - digits.at < 1000 && spelling(digits.typed + event.key);
    digits = { typed: longer ? digits.typed + event.key : event.key, at: event.timeStamp };
    (spelling(digits.typed) ?? all[0]).focus();
  } else return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

document.addEventListener(
  "keydown",
  (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    // An Enter that is held down in the search must not go on to record a value.
    if (event.key === "Enter" && event.repeat && event.target.closest(".values")) return event.preventDefault();
    if (!event.target.matches("input, select, textarea")) return moveAmongValues(event);
    if (event.key !== "Enter" || !event.target.matches(".values select")) return;
    event.preventDefault();
    event.target.form.requestSubmit();
  },
  { capture: true },
);

box?.addEventListener("input", () => (latest = search().catch(() => {})));
box?.addEventListener("keydown", (event) => {
  const all = choices();
  const actions = {
    ArrowDown: () => choose(all[Math.min(all.indexOf(current()) + 1, all.length - 1)]),
    ArrowUp: () => choose(all[Math.max(all.indexOf(current()) - 1, 0)]),
    Enter: () => record(event.shiftKey ? "0" : "1"),
    Escape: () => box.blur(),
  };
  if (event.isComposing || !Object.hasOwn(actions, event.key)) return;
  event.preventDefault();
  actions[event.key]();
});

// Results are recorded by digits, so that a word typed outside the box is a search and never a run of entries.
const conclusion = document.getElementById("conclusion");
document.addEventListener("keydown", (event) => {
  if (!box || event.target.matches("input, select, textarea") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (/^\p{L}$/u.test(event.key)) box.focus();
  if (event.key === ".") {
    event.preventDefault();
    conclusion.closest("details").open = true;
    conclusion.focus();
  }
});

// A half-written conclusion outlives the page, in this tab only, until the case is finished.
for (const field of conclusion ? [conclusion, document.getElementById("note")] : []) {
  const key = `${location.pathname}#${field.id}`;
  field.value ||= sessionStorage.getItem(key) ?? "";
  field.addEventListener("input", () => sessionStorage.setItem(key, field.value));
  field.form.addEventListener("submit", () => sessionStorage.removeItem(key));
}
