// The turns whose labels would teach the most, one at a time.

import { call } from "./api.js";
import { button, card, conversationLink, draw, empty, h } from "./dom.js";
import { labelHelp, labelKeys, saveLabel } from "./labels.js";
import { turnContent } from "./transcript.js";
import { LEVELS, plural, sign, spaced } from "./words.js";

export function reviewPage() {
  const body = h("div", { "aria-live": "polite" }, empty("Loading…"));
  const passed = new Set();
  const key = (item) => JSON.stringify([item.conversation, item.turns.at(-1).id]);
  let offered = [];
  let labelled = 0;
  let saving = false;

  async function refresh() {
    offered = (await call("GET", "review")).review.filter((item) => item.turns.length && !passed.has(key(item)));
    show();
  }

  function next() {
    if (offered.length) passed.add(key(offered.shift()));
    if (offered.length) show();
    else refresh().catch(show);
  }

  async function choose(turn, level) {
    if (saving) return;
    saving = true;
    if (await saveLabel(offered[0].conversation, turn, level)) {
      labelled += 1;
      next();
    }
    saving = false;
  }

  function offer({ conversation, turns }) {
    const turn = turns.at(-1);
    const item = (one) =>
      h("li", { class: `${one.author ?? one.speaker}${one === turn ? " selected" : ""}` }, turnContent({ ...one, decision: null }, []));
    const choice = (level) => button(`${sign(level)} ${spaced(level)}`, () => choose(turn, level));
    return card(
      "How does the customer feel in the last turn?",
      h("ol", { class: "transcript" }, turns.map(item)),
      h("div", { class: "row choices" }, LEVELS.map(choice), button("Skip", next)),
      h("small", {}, `The model said ${spaced(turn.mood.label)}. From `, conversationLink(conversation), "."),
    );
  }

  function show() {
    const none = card("Nothing to review", empty("Turns that the model is unsure of appear here as customers write."));
    draw(body, [offered[0], labelled], () => [
      offered.length ? offer(offered[0]) : none,
      labelled > 0 && h("p", {}, `${plural(labelled, "turn")} labelled. `, h("a", { href: "#/learning" }, "Retrain"), " when you are done."),
    ]);
  }

  const guide = "Rate the feeling, not the problem: a calm report of a lost parcel is neutral. ";
  return {
    element: h("div", { class: "medium" }, h("h1", {}, "Review"), body, h("p", { class: "keys" }, guide, labelHelp(), h("kbd", {}, "s"), " skips.")),
    refresh,
    keys: { s: () => saving || next(), ...labelKeys(() => offered[0]?.turns.at(-1), choose) },
  };
}
