// One conversation: read it, take it, reply, label its turns, give it back.

import { act, call, newId, session } from "./api.js";
import { courseOfCall } from "./calls.js";
import { button, card, draw, h } from "./dom.js";
import { labelHelp, labelKeys, saveLabel } from "./labels.js";
import { outlook } from "./outlook.js";
import { Transcript } from "./transcript.js";
import { clock, OUTCOMES, reason } from "./words.js";

/** A draft keeps its id until it is sent or edited, so that sending it again after a lost answer sends no second one. */
function replyForm(conversation, refresh) {
  const stored = `moodline.draft.${conversation}`;
  const box = h("textarea", { rows: 2, maxlength: 4000, "aria-label": "Reply", placeholder: "Write to the customer" });
  const draft = () => JSON.parse(sessionStorage.getItem(stored));
  async function onsubmit(event) {
    event.preventDefault();
    const sent = draft();
    if (!sent?.text.trim() || box.readOnly) return;
    box.readOnly = true;
    if (await act("POST", "handoffs/reply", { conversation, ...sent })) {
      sessionStorage.removeItem(stored);
      box.value = "";
    }
    box.readOnly = false;
    refresh();
  }
  const form = h("form", { class: "reply", hidden: true, onsubmit }, box, h("button", { class: "primary" }, "Send"));
  box.value = draft()?.text ?? "";
  box.oninput = () => sessionStorage.setItem(stored, JSON.stringify({ id: newId(), text: box.value }));
  box.onkeydown = (event) => {
    if (event.key === "Escape") box.blur();
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) onsubmit(event);
  };
  return [form, box];
}

function ownership({ handoff, handoffs_on }, step) {
  const take = (label) => button(label, () => step("take"), { class: "primary" });
  const why = handoff && h("p", {}, "Reason: ", reason(handoff.decision));
  if (!handoff || handoff.ended) {
    const past = handoff && h("p", {}, `Last handoff: ${OUTCOMES[handoff.outcome]}, ${clock(handoff.ended)}.`);
    return [h("p", { class: "owner" }, "The bot has this conversation."), past, handoffs_on && take("Step in")];
  }
  if (handoff.state === "waiting") {
    return [h("p", { class: "owner" }, `Waiting for a person since ${clock(handoff.opened)}.`), why, take("Take")];
  }
  if (handoff.operator !== session().name) return [h("p", { class: "owner" }, `${handoff.operator} has this conversation.`), why];
  const ends = [button("Return to the bot", () => step("return")), button("Close", () => step("close"))];
  return [h("p", { class: "owner" }, "You have this conversation."), why, h("div", { class: "row" }, ends)];
}

export function conversationPage(query) {
  const conversation = query.get("id") ?? "";
  const [owner, mood, paging] = [h("div"), h("div"), h("div", { class: "row" })];
  const quietly = () => refresh().catch(() => {});
  const choose = async (turn, level) => (await saveLabel(conversation, turn, level)) && quietly();
  const transcript = new Transcript(conversation, choose);
  const [form, box] = replyForm(conversation, quietly);
  let before = null;
  let asked = 0;

  async function step(name) {
    await act("POST", `handoffs/${name}`, { conversation });
    await quietly();
  }

  function turnTo(turn) {
    before = turn;
    quietly();
  }

  async function refresh() {
    const number = ++asked;
    const data = await call("GET", "conversation", { conversation, ...(before && { before }) });
    if (number !== asked) return;
    const isMine = data.handoff?.state === "taken" && data.handoff.operator === session().name;
    const justTaken = isMine && form.hidden;
    form.hidden = !isMine;
    if (justTaken) box.focus();
    draw(paging, [data.has_earlier && data.turns[0].id, before], ([first]) => [
      first && button("Earlier turns", () => turnTo(first)),
      before && button("Latest turns", () => turnTo(null)),
    ]);
    transcript.show(data.turns);
    const last = data.turns.at(-1);
    const recorded = last?.source === "call" && data.turns.filter((turn) => turn.time === last.time);
    draw(owner, [data.handoff, data.handoffs_on, !recorded], () => !recorded && card("Handoff", ownership(data, step)));
    draw(mood, data.turns.map((turn) => turn.id), () =>
      recorded ? card("Through the call", courseOfCall(recorded)) : card("Mood and forecast", outlook(data.turns)),
    );
  }

  const key = (name) => h("kbd", {}, name);
  const help = h(
    "p",
    { class: "keys" },
    [key("t"), " takes. ", key("r"), " replies, and ", key("Esc"), " leaves the box. ", key("j"), " and ", key("k"), " pick a turn. "],
    labelHelp(),
  );
  return {
    element: h(
      "div",
      {},
      h("h1", {}, "Conversation ", h("span", { class: "id" }, conversation)),
      h(
        "div",
        { class: "columns" },
        h("section", { class: "card chat" }, paging, transcript.element, form),
        h("aside", {}, owner, mood, help),
      ),
    ),
    live: true,
    refresh,
    keys: {
      t: () => step("take"),
      r: () => box.focus(),
      j: () => transcript.move(1),
      k: () => transcript.move(-1),
      ...labelKeys(() => transcript.selected, choose),
    },
  };
}
