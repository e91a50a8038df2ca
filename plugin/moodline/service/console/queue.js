// The queue page, and the watch that notifies on every page.

import { act, call, session } from "./api.js";
import { button, card, conversationLink, draw, h, notice, table } from "./dom.js";
import { badge, excerpt, OUTCOMES, reason, since, spaced, trend } from "./words.js";

let latest = null;
let known = null;
let redraw = () => {};

/** Fetches the queue, announces what is new in it, and gives the number who wait. */
export async function watchQueue() {
  latest = await call("GET", "handoffs");
  const waiting = latest.handoffs.filter((handoff) => handoff.state === "waiting");
  const news = [
    ...latest.alerts.map(({ turn }) => [turn.id, "Alert", turn.decision]),
    ...waiting.map((handoff) => [handoff.id, "A customer is waiting", handoff.decision]),
  ];
  for (const [id, title, decision] of known ? news.filter(([id]) => !known.has(id)) : []) {
    const body = spaced(decision?.rule ?? "");
    notice(`${title}: ${body}`);
    if (globalThis.Notification?.permission === "granted") {
      new Notification(title, { body, tag: id }).onclick = () => window.focus();
    }
  }
  known = new Set(news.map(([id]) => id));
  redraw();
  return waiting.length;
}

async function take(id) {
  if (await act("POST", "handoffs/take", { conversation: id })) location.hash = conversationLink(id).hash;
}

const feeling = (turn) => turn?.mood && [badge(turn.mood.label), h("small", {}, trend(turn.mood.forecast))];

function openRow(handoff) {
  const owner = handoff.operator === session().name ? "you" : handoff.operator;
  const attributes = { class: "primary", "data-key": `take ${handoff.id}`, "aria-label": `Take ${handoff.conversation}` };
  return [
    [conversationLink(handoff.conversation), excerpt(handoff.latest?.text)],
    reason(handoff.decision),
    feeling(handoff.latest),
    [handoff.priority, handoff.queue !== "default" && h("small", {}, handoff.queue)],
    since(handoff.opened),
    owner ? `With ${owner}` : button("Take", () => take(handoff.conversation), attributes),
  ];
}

function sections({ handoffs, missed, alerts, operators, handoffs_on }) {
  const quiet = handoffs_on
    ? "Nobody is waiting. While this tab is open you count as present, and new handoffs appear here."
    : "Handoffs are only recorded. To take conversations, set handoff.console to true in moodline.yml, turn shadow off, and restart.";
  const missedRow = (one) => [
    [conversationLink(one.conversation, "missed"), excerpt(one.latest?.text)],
    reason(one.decision),
    OUTCOMES[one.outcome],
    `${since(one.ended)} ago`,
  ];
  const alertRow = ({ conversation, turn }) => [
    [conversationLink(conversation, turn.id), excerpt(turn.text)],
    reason(turn.decision),
    feeling(turn),
    `${since(turn.time)} ago`,
  ];
  return [
    card(
      "Handoffs",
      table(["Conversation", "Reason", "Mood", "Priority", "Open for", "Operator"], handoffs.map(openRow), quiet),
      h("small", {}, `Present: ${operators.join(", ") || "nobody"}`),
    ),
    card("Alerts", table(["Conversation", "Reason", "Mood", "When"], alerts.map(alertRow), "No rule has raised an alert in the last day.")),
    card("Missed requests", table(["Conversation", "Reason", "What happened", "When"], missed.map(missedRow), "Nobody was left without a person in the last day.")),
  ];
}

export function queuePage() {
  const body = h("div");
  redraw = () => body.isConnected && latest && draw(body, [latest, Math.floor(Date.now() / 5000)], () => sections(latest));
  const next = () => latest?.handoffs.find((handoff) => handoff.state === "waiting");
  return {
    element: h("div", {}, h("h1", {}, "Queue"), body, h("p", { class: "keys" }, h("kbd", {}, "t"), " takes the first who is waiting.")),
    refresh: async () => redraw(),
    keys: { t: () => next() && take(next().conversation) },
  };
}
