// Keeps the page of an open session current.
import { enhance } from "./page.js";

const main = document.querySelector("main");
const INTERVAL_MS = 1000;

function replaceWith(html) {
  const fresh = new DOMParser().parseFromString(html, "text/html");
  for (const details of main.querySelectorAll("details[open][id]")) {
    fresh.getElementById(details.id)?.setAttribute("open", "");
  }
  const focused = document.activeElement.id;
  main.replaceChildren(...fresh.querySelector("main").children);
  document.title = fresh.title;
  document.getElementById(focused)?.focus({ preventScroll: true });
  enhance(main);
}

async function poll() {
  const seen = main.querySelector("[data-seen]")?.dataset.seen;
  if (!seen) return; // The session has closed, and this is its report.
  if (!document.hidden) {
    const reply = await fetch(`?seen=${seen}`).catch(() => null);
    const reached = reply !== null && reply.status < 500;
    document.getElementById("offline").hidden = reached;
    if (reached && reply.redirected) return location.reload();
    if (reached && reply.status !== 204) replaceWith(await reply.text());
  }
  setTimeout(poll, INTERVAL_MS);
}

setTimeout(poll, INTERVAL_MS);
