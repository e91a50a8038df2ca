// Confirm or correct a turn's label, with one click or one key.

import { act, newId } from "./api.js";
import { h, notice } from "./dom.js";
import { LEVELS, sign, spaced } from "./words.js";

export async function saveLabel(conversation, turn, level) {
  const saved = await act("POST", "feedback", { conversation, turn: turn.id, sentiment: level, id: newId() });
  if (saved) notice(`${level === turn.mood?.label ? "Confirmed" : "Corrected to"} ${spaced(level)}.`);
  return saved;
}

export function labelButtons(turn, choose) {
  const one = (level, number) =>
    h(
      "button",
      {
        type: "button",
        class: level === turn.mood?.label ? "predicted" : null,
        "data-key": `${turn.id} ${level}`,
        "aria-pressed": String(turn.correction?.sentiment.includes(level) ?? false),
        "aria-label": `${level === turn.mood?.label ? "Confirm" : "Label as"} ${spaced(level)}`,
        title: `${spaced(level)} (key ${number + 1})`,
        onclick: () => choose(turn, level),
      },
      sign(level),
    );
  return h("span", { class: "labels", role: "group", "aria-label": "Label" }, LEVELS.map(one));
}

/** `selected` gives the turn that the keys act on. */
export function labelKeys(selected, choose) {
  const press = (level) => () => {
    const turn = selected();
    if (turn && (level ?? turn.mood)) choose(turn, level ?? turn.mood.label);
  };
  return { c: press(null), ...Object.fromEntries(LEVELS.map((level, number) => [number + 1, press(level)])) };
}

export const labelHelp = () => [
  h("kbd", {}, "c"), " confirms the label. ", h("kbd", {}, "1"), " to ", h("kbd", {}, "5"), " correct it, from very negative to very positive. ",
];
