// Counts scans, and takes a round's results from single keys. Both forms work without it.
import "./page.js";

const scanned = document.getElementById("scanned");

function countScans() {
  const ids = scanned.value.split("\n").map((line) => line.trim());
  // The line being typed may only begin like an earlier one.
  const ended = ids.slice(0, -1);
  const doubles = new Set(ended.filter((id, line) => id && ended.indexOf(id) < line));
  const count = new Set(ids.filter(Boolean)).size;
  const status = document.getElementById("scans");
  const twice = doubles.size ? ` Scanned more than once: ${[...doubles].join(", ")}. Remove the extra line.` : "";
  const text = count ? `${count} scanned.${twice}` : "";
  if (status.textContent !== text) status.textContent = text;
  status.className = twice ? "error" : "hint";
}

if (scanned) {
  scanned.addEventListener("input", countScans);
  countScans();
  // A scan into the wrong field ends with Enter too.
  scanned.form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target.matches("input:not([type=file])")) event.preventDefault();
  });
}

const KEYS = { n: "negative", "-": "negative", p: "positive", "+": "positive", i: "invalid" };
const PAUSE = 150; // Milliseconds. A scanner's keys come faster.
const readings = document.querySelector(".readings");

if (readings) {
  document.getElementById("keys").hidden = false;
  const radios = [...readings.querySelectorAll("[type=radio]")];
  let burst = { last: -Infinity };
  readings.addEventListener("keydown", (event) => {
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.timeStamp - burst.last > PAUSE) burst = { before: radios.map((radio) => radio.checked) };
    burst.last = event.timeStamp;
    const reading = KEYS[event.key.toLowerCase()];
    // A barcode scanned by mistake may hold an N and end with Enter. Its other characters give it away.
    burst.stray ||= !reading && /^\S$/.test(event.key);
    if (burst.stray) {
      radios.forEach((radio, place) => (radio.checked = burst.before[place]));
      return event.preventDefault();
    }
    const pool = event.target.closest(".pool");
    if (!pool || (!reading && !["Delete", "Backspace"].includes(event.key))) return;
    event.preventDefault();
    for (const radio of pool.querySelectorAll("input")) radio.checked = radio.value === reading;
    const next = pool.nextElementSibling;
    if (reading) (next.querySelector(":checked") ?? next.querySelector("input") ?? next).focus();
  });
}
