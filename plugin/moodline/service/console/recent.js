// The conversations in which customers wrote last.

import { call } from "./api.js";
import { uploadForm } from "./calls.js";
import { card, conversationLink, draw, h, table } from "./dom.js";
import { badge, clock, excerpt, trend } from "./words.js";

export function recentPage() {
  const list = h("div");
  const id = h("input", { required: true, maxlength: 255 });
  function onsubmit(event) {
    event.preventDefault();
    location.hash = conversationLink(id.value.trim()).hash;
  }
  const row = ({ conversation, turn }) => [
    conversationLink(conversation),
    excerpt(turn.text),
    badge(turn.mood?.label),
    trend(turn.mood?.forecast),
    clock(turn.time),
  ];
  const none = "No conversation is stored yet. They appear here once a bot with Moodline has talked to somebody.";
  const finder = h("form", { class: "row", onsubmit }, h("label", {}, "Conversation id", id), h("button", {}, "Open"));
  return {
    element: h("div", {}, h("h1", {}, "Conversations"), h("div", { class: "pairs" }, card("By its id", finder), uploadForm()), card("Latest", list)),
    live: true,
    async refresh() {
      const { conversations } = await call("GET", "conversations");
      draw(list, conversations, () => table(["Conversation", "Last message", "Mood", "Forecast", "When"], conversations.map(row), none));
    },
  };
}
