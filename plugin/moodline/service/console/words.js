// Moods, times and reasons in words. A mood always has a name and a sign as well as a colour.

import { h } from "./dom.js";

export const LEVELS = ["very_negative", "negative", "neutral", "positive", "very_positive"];
export const TONES = ["calm", "discontent", "anger"];
const SIGNS = ["▼▼", "▼", "●", "▲", "▲▲"];
const TRENDS = { worsening: "↘ worsening", steady: "→ steady", improving: "↗ improving" };
export const OUTCOMES = {
  nobody: "No operator was present",
  timeout: "Nobody came in time",
  vanished: "The operator went silent",
  cancelled: "The customer stopped waiting",
  transferred: "Passed to the bot's own action",
  returned: "Returned to the bot",
  closed: "Closed",
};

export const spaced = (name) => name.replaceAll("_", " ");
export const sign = (level) => SIGNS[LEVELS.indexOf(level)];
const percent = (share) => `${Math.round(100 * share)}%`;
export const signed = (number) => `${number < -0.005 ? "−" : "+"}${Math.abs(number).toFixed(2)}`;
export const trend = (forecast) => (forecast ? `${TRENDS[forecast.trend]}, risk ${percent(forecast.risk)}` : "");
export const minutes = (seconds = 0) => `${Math.floor(seconds / 60)}:${`${Math.floor(seconds % 60)}`.padStart(2, "0")}`;
export const plural = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
export const excerpt = (text = "") => h("span", { class: "excerpt", dir: "auto" }, text.slice(0, 300));

export const badge = (level) =>
  level && h("span", { class: `badge ${level}` }, h("span", { "aria-hidden": "true" }, sign(level), " "), spaced(level));

export function since(time) {
  const seconds = Math.max(0, Date.now() / 1000 - time);
  if (seconds < 5) return "<5 s";
  if (seconds < 60) return `${5 * Math.floor(seconds / 5)} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min`;
  return seconds < 86400 ? `${Math.floor(seconds / 3600)} h` : `${Math.floor(seconds / 86400)} d`;
}

export function clock(time) {
  const date = new Date(1000 * time);
  const day = date.toDateString() === new Date().toDateString() ? {} : { day: "numeric", month: "short" };
  return date.toLocaleString([], { ...day, hour: "2-digit", minute: "2-digit" });
}

export function reason(decision) {
  if (!decision) return "An operator stepped in";
  const shown = (value) => (typeof value === "number" ? +value.toFixed(2) : value);
  const values = Object.entries(decision.values ?? {}).map(
    ([name, value]) => `${spaced(name).replace(".", " ")} ${[value].flat().map(shown).join(", ")}`,
  );
  return [spaced(decision.rule), " ", h("small", {}, values.join("; "))];
}
