// How mood moves across all conversations.

import { call } from "./api.js";
import { chart } from "./chart.js";
import { card, draw, empty, h, table } from "./dom.js";
import { plural, signed, spaced } from "./words.js";

const PERIODS = { day: "Last day", week: "Last week", month: "Last 30 days" };
const AFTER = {
  empathize: "Empathy: the next turn",
  no_empathy: "Upset, without empathy: the next turn",
  handoff: "Handoff: the last turn with a person",
};

function overTime({ mood, step }) {
  const style = step > 3600 ? { day: "numeric", month: "short" } : { hour: "2-digit", minute: "2-digit" };
  const when = (one) => new Date(1000 * one.time).toLocaleString([], style);
  const points = mood
    .map((one, x) => one.turns && { x, score: one.score, title: `${when(one)}: ${signed(one.score)}, ${plural(one.turns, "turn")}` })
    .filter(Boolean);
  if (!points.length) return empty("No customer has written in this period.");
  return [
    chart({
      series: [{ kind: "past", points }],
      last: mood.length - 1,
      ticks: mood.map((one, x) => [x, when(one)]).filter(([x]) => x % 4 === 0),
      description: `Mean score. ${points.map((point) => point.title).join("; ")}`,
      width: 1000,
    }),
    h("small", {}, `The mean score of ${plural(mood.reduce((sum, one) => sum + one.turns, 0), "customer turn")}.`),
  ];
}

function moves(first, rows, whenEmpty) {
  const row = (one) => [one.name, one.count.toLocaleString(), signed(one.before), signed(one.after), h("strong", {}, signed(one.change))];
  return table([first, "Times", "Before", "After", "Change"], rows.map(row), whenEmpty);
}

function sections(data) {
  const after = Object.entries(AFTER).filter(([kind]) => data.after[kind]).map(([kind, name]) => ({ ...data.after[kind], name }));
  const rules = data.rules.map((one) => [spaced(one.rule), one.action, one.count.toLocaleString()]);
  return [
    card("Mood over time", overTime(data)),
    h(
      "div",
      { class: "pairs" },
      card("Intents after which mood falls", moves("Intent", data.falls.intent, "Mood has not fallen after any intent.")),
      card("Responses after which mood falls", moves("Response", data.falls.response, "Mood has not fallen after any response.")),
      card("Rules", table(["Rule", "Action", "Times"], rules, "No rule has fired in this period.")),
      card(
        "After empathy and handoff",
        moves("Compared with", after, "This fills in once customers write again after empathy or a handoff."),
        after.length > 0 && h("small", {}, "Strong moods fade by themselves, so a rise does not prove that the action helped."),
      ),
    ),
    data.sampled && h("small", {}, `Changes are measured on the latest ${plural(data.sampled, "turn")}.`),
  ];
}

export function overviewPage(query) {
  const period = Object.hasOwn(PERIODS, query.get("period")) ? query.get("period") : "day";
  const body = h("div", {}, empty("Loading…"));
  const link = ([name, title]) => h("a", { href: `#/overview?period=${name}`, "aria-current": name === period && "true" }, title);
  return {
    element: h("div", {}, h("h1", {}, "Overview"), h("nav", { "aria-label": "Period" }, Object.entries(PERIODS).map(link)), body),
    refresh: async () => draw(body, await call("GET", "overview", { period }), sections),
  };
}
