// The customer's mood so far, and where it is heading.

import { chart } from "./chart.js";
import { empty, h } from "./dom.js";
import { badge, signed, spaced, trend } from "./words.js";

const SHOWN = 30;

export function outlook(turns) {
  const moods = turns.filter((turn) => turn.speaker === "customer" && turn.mood).map((turn) => turn.mood).slice(-SHOWN);
  if (!moods.length) return empty("No turn has a mood yet. Button presses have none.");
  const now = moods.length - 1;
  const { forecast, label, score } = moods[now];
  const past = moods.map((mood, x) => ({ x, score: mood.score, title: `${spaced(mood.label)} ${signed(mood.score)}` }));
  const ahead = (prospects) =>
    prospects.map((one, step) => ({ x: now + step + 1, score: one.score, title: `${one.emotion ?? ""} ${signed(one.score)}` }));
  const expected = forecast && [
    { name: "Forecast", kind: "forecast", points: [{ x: now, score }, ...ahead(forecast.customer)] },
    { name: "Agent's forecast", kind: "other", points: ahead(forecast.agent) },
  ];
  const scores = (list) => list.map((one) => signed(one.score)).join(", ");
  const emotions = forecast?.customer.map((one) => one.emotion).filter(Boolean) ?? [];
  return [
    h("p", { class: "mood" }, badge(label), trend(forecast)),
    chart({
      series: [{ name: "Customer", kind: "past", points: past }, ...(expected ?? [])],
      last: now + (forecast ? 3 : 0),
      forecastFrom: forecast ? now : null,
      ticks: [[now, "now"], ...(forecast ? [[now + 3, "+3"]] : [])],
      description: `Scores so far: ${scores(moods)}.${forecast ? ` Forecast: ${scores(forecast.customer)}.` : ""}`,
    }),
    emotions.length > 0 && h("small", {}, `Next three turns: ${emotions.join(", ")}. The forecast is a rough guide.`),
  ];
}
