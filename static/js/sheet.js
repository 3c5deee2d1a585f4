// Comforts for an examinee: an answer outlasts a dropped connection or a reload, and is sent when time runs out.
import { countdown } from "./countdown.js";
import "./fresh.js";

const PULSE_MS = 10_000;
const WAITING_PULSE_MS = 3000;
const PATIENCE_MS = 15_000;
const LONGEST_RETRY_MS = 4000;

const card = () => document.querySelector("[data-sheet]");
const form = () => card()?.querySelector("form");
const ended = () => card()?.hasAttribute("data-ended"); // Time is up, but the examiner may reopen the attempt.
let sending = false;
let nextPulse;

async function reach(address, options = {}, patience = PATIENCE_MS) {
  try {
    const reply = await fetch(address, { ...options, signal: AbortSignal.timeout?.(patience) });
    return reply.status < 500 ? { ok: reply.ok, url: reply.url, text: await reply.text() } : null;
  } catch {
    return null;
  }
}

// The server records an answer once, however often it is sent.
async function load(address, options) {
  sending = true;
  for (const control of form()?.elements ?? []) control.disabled = true;
  let reply;
  for (let wait = 500; !(reply = await reach(address, options)); wait = Math.min(2 * wait, LONGEST_RETRY_MS)) {
    document.getElementById("trouble").textContent ||=
      `The connection is lost. ${options ? "Your answer is kept" : "Nothing is lost"}: stay on this page while it tries again.`;
    await new Promise((resolve) => setTimeout(resolve, wait));
  }
  const fresh = new DOMParser().parseFromString(reply.text, "text/html");
  document.body.replaceChildren(...fresh.body.children);
  document.title = fresh.title;
  if (reply.ok) history.replaceState(null, "", reply.url);
  sending = false;
  scrollTo(0, 0);
  document.querySelector(".wrong input, main [autofocus]")?.focus();
  if (document.activeElement === document.body) document.querySelector("h1")?.focus({ preventScroll: true });
  begin();
}

const send = (button) => {
  const body = new URLSearchParams(new FormData(form()));
  if (button?.name) body.set(button.name, button.value);
  return load(form().action, { method: "POST", body, headers: { Prefer: "return=representation" } });
};

const chosen = () => (form() ? new FormData(form()).getAll("answer").filter((value) => value.trim()) : []);

// One draft for each tab, which only the same question of the same attempt gets back.
const draftKey = () => `${form().action} ${form().elements.step.value}`;

function withStorage(use) {
  try {
    use(sessionStorage);
  } catch {
    // A frame or a strict browser has none.
  }
}

function restoreDraft(storage) {
  const [key, values] = JSON.parse(storage.getItem("draft")) ?? [];
  if (!form() || key !== draftKey()) return;
  for (const input of form().querySelectorAll("[name=answer]")) {
    if (input.type === "text") input.value = values.join("");
    else input.checked = values.includes(input.value);
  }
}

// Asks how things stand. When the time seems to be out, the examiner may just have added more.
async function pulse(seemsOut = false) {
  clearTimeout(nextPulse);
  const [asked, began] = [card(), performance.now()];
  if (!asked || sending) return;
  const reply = await reach(`${asked.dataset.sheet}/pulse`, {}, seemsOut ? 3000 : PATIENCE_MS);
  if (sending || asked !== card()) return;
  if (reply && !reply.ok) return load(asked.dataset.sheet);
  const now = reply && JSON.parse(reply.text);
  if (!ended() && (now ? now.state === "over" : seemsOut)) return chosen().length ? send() : load(asked.dataset.sheet);
  const { state, number = now?.number } = asked.dataset;
  if (now && (now.state !== state || now.number !== Number(number))) return load(asked.dataset.sheet);
  if (now) show(now.seconds);
  watch(100 * (performance.now() - began) * Boolean(now)); // A busy server is asked less often.
}

function watch(atLeast = 0) {
  clearTimeout(nextPulse);
  const wait = Math.min(Math.max(form() || ended() ? PULSE_MS : WAITING_PULSE_MS, atLeast), 6 * PULSE_MS);
  if (card()?.hasAttribute("data-watched")) nextPulse = setTimeout(pulse, wait);
}

const show = (seconds) => countdown(seconds, card()?.dataset.state === "running", () => pulse(true));

function begin() {
  withStorage(card() && !ended() ? restoreDraft : (storage) => storage.removeItem("draft"));
  show(card()?.dataset.seconds ? Number(card().dataset.seconds) : null);
  watch();
}

document.addEventListener("submit", (event) => {
  if (event.target !== form()) return;
  event.preventDefault();
  if (!sending) send(event.submitter);
});
// The second click of a double click may land on the next question.
document.addEventListener("click", (event) => event.detail > 1 && event.target.closest("button") && event.preventDefault());
document.addEventListener("input", () => {
  if (form()) withStorage((storage) => storage.setItem("draft", JSON.stringify([draftKey(), chosen()])));
});
document.addEventListener("visibilitychange", () => !document.hidden && card()?.hasAttribute("data-watched") && pulse());

begin();
