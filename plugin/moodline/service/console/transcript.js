// A conversation's turns, each customer's with its mood, its weightiest words and its label.

import { call } from "./api.js";
import { draw, h } from "./dom.js";
import { labelButtons } from "./labels.js";
import { badge, clock, minutes, reason, signed, spaced } from "./words.js";

const WEIGHTY = 0.05;
const AUTHORS = { bot: "Bot", moodline: "Moodline" };
const ACTIONS = { empathize: "Empathy", alert: "Alert", handoff: "Handoff" };

/** The service counts characters as code points, and JavaScript does not. */
function marked(text, words) {
  const characters = [...text];
  const parts = [];
  let done = 0;
  for (const word of [...words].sort((a, b) => a.start - b.start).filter((word) => word.start >= done)) {
    parts.push(characters.slice(done, word.start).join(""), h("mark", {}, characters.slice(word.start, word.end).join("")));
    done = word.end;
  }
  return [parts, characters.slice(done).join("")];
}

function moodNotes({ mood, tone }) {
  const signals = Object.entries(mood.signals ?? {}).filter(([, share]) => share >= 0.5).map(([name]) => spaced(name));
  const notes = [mood.emotion !== "neutral" && mood.emotion, ...signals, tone && `tone: ${tone}`, !mood.language_supported && `unsure: language ${mood.language}`];
  return [badge(mood.label), h("span", {}, notes.filter(Boolean).join(", "))];
}

export function turnContent(turn, words, choose) {
  const { decision, correction } = turn;
  const isCustomer = turn.speaker === "customer";
  const who = isCustomer ? "Customer" : (turn.operator ?? AUTHORS[turn.author] ?? (turn.source === "call" ? "Agent" : "Operator"));
  const when = turn.source === "call" ? minutes(turn.start) : clock(turn.time);
  const verdict = correction?.sentiment.join() === turn.mood?.label ? "Confirmed" : `Labelled ${correction?.sentiment.map(spaced).join(" or ")}`;
  return [
    h("small", {}, [who, when, turn.unsent && "not delivered yet"].filter(Boolean).join(" · ")),
    h("p", { dir: "auto" }, marked(turn.text, words)),
    isCustomer && choose && h("div", { class: "mood" }, turn.mood && moodNotes(turn), labelButtons(turn, choose)),
    words.length > 0 && h("small", {}, `Weighed most: ${words.map((word) => `“${word.text}” ${signed(word.weight)}`).join(", ")}`),
    correction && h("small", { class: "corrected" }, `✓ ${verdict}${correction.operator ? ` by ${correction.operator}` : ""}`),
    decision && h("div", { class: "decision" }, `${ACTIONS[decision.action]}${decision.recorded_only ? ", only recorded" : ""}: `, reason(decision)),
  ];
}

export class Transcript {
  element = h("ol", { class: "transcript", role: "log", "aria-label": "Transcript", tabindex: 0 });
  #items = new Map();
  #words = new Map();
  #turns = [];
  #selected = null;
  #explaining = Promise.resolve();
  // Explanations are dear, so only turns that come into view get one, one after another.
  #inView = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting).reverse()) {
      this.#inView.unobserve(target);
      this.#explaining = this.#explaining.then(() => this.#explain(target));
    }
  });

  constructor(conversation, choose) {
    Object.assign(this, { conversation, choose });
  }

  get selected() {
    const labelled = this.#turns.filter((turn) => turn.speaker === "customer");
    return labelled.find((turn) => turn.id === this.#selected) ?? labelled.at(-1);
  }

  move(step) {
    const labelled = this.#turns.filter((turn) => turn.speaker === "customer");
    this.#selected = (labelled[labelled.indexOf(this.selected) + step] ?? this.selected)?.id;
    this.#items.get(this.#selected)?.focus();
    this.show(this.#turns);
  }

  show(turns) {
    const list = this.element;
    const atEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 60;
    this.#turns = turns;
    const selected = this.selected;
    let changed = false;
    turns.forEach((turn, place) => {
      const item = this.#items.get(turn.id) ?? this.#newItem(turn);
      if (list.children[place] !== item) list.insertBefore(item, list.children[place]);
      item.classList.toggle("selected", turn === selected);
      const words = this.#words.get(turn.id) ?? [];
      changed = draw(item, [turn, words], () => turnContent(turn, words, this.choose)) || changed;
    });
    while (list.children.length > turns.length) list.lastChild.remove();
    if (atEnd && changed) list.scrollTop = list.scrollHeight;
  }

  #newItem(turn) {
    const onfocusin = () => {
      this.#selected = turn.id;
      this.show(this.#turns);
    };
    const own = turn.speaker === "customer" ? { tabindex: -1, onfocusin } : {};
    const item = h("li", { class: turn.author ?? turn.speaker, "data-turn": turn.id, ...own });
    this.#items.set(turn.id, item);
    if (turn.mood) this.#inView.observe(item);
    return item;
  }

  async #explain(item) {
    if (!item.isConnected) return;
    try {
      const { words } = await call("GET", "explanation", { conversation: this.conversation, turn: item.dataset.turn });
      this.#words.set(item.dataset.turn, words.filter((word, place) => Math.abs(word.weight) >= (place ? WEIGHTY : WEIGHTY / 2)).slice(0, 3));
      this.show(this.#turns);
    } catch {
      setTimeout(() => this.#inView.observe(item), 5000);
    }
  }
}
