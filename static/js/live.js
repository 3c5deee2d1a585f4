// Keeps a page current while it has a `data-seen`, the mark of what it shows.
import { enhance } from "./page.js";

const main = document.querySelector("main");
const interval = () => Number(main.querySelector("[data-every]")?.dataset.every ?? 1000);

function replaceWith(html) {
  const fresh = new DOMParser().parseFromString(html, "text/html");
  for (const details of main.querySelectorAll("details[open][id]")) {
    fresh.getElementById(details.id)?.setAttribute("open", "");
  }
  for (const { id, value, defaultValue } of main.querySelectorAll("input[id]")) {
    const twin = fresh.getElementById(id);
    if (twin && value !== defaultValue) twin.value = value;
  }
  const [focused, { selectionStart, selectionEnd }] = [document.activeElement.id, document.activeElement];
  main.replaceChildren(...fresh.querySelector("main").children);
  document.title = fresh.title;
  document.getElementById(focused)?.focus({ preventScroll: true });
  if (typeof selectionStart === "number") document.activeElement.setSelectionRange?.(selectionStart, selectionEnd);
  enhance(main);
}

async function poll() {
  const seen = main.querySelector("[data-seen]")?.dataset.seen;
  if (!seen) return; // The session has closed, and this is its report.
  if (!document.hidden) {
    // Only a list keeps its filters.
    const query = new URLSearchParams(main.querySelector("[data-every]") ? location.search : "");
    query.set("seen", seen);
    const reply = await fetch(`?${query}`).catch(() => null);
    const reached = reply !== null && reply.status < 500;
    document.getElementById("offline").hidden = reached;
    if (reached && reply.redirected) return location.reload();
    if (reached && reply.status !== 204) replaceWith(await reply.text());
  }
  setTimeout(poll, interval());
}

setTimeout(poll, interval());
