// Recorded calls: the upload, and the customer's mood and tone over the length of one.

import { act } from "./api.js";
import { chart } from "./chart.js";
import { card, conversationLink, empty, h, notice } from "./dom.js";
import { minutes, signed, spaced, TONES } from "./words.js";

const CUSTOMERS = {
  "": "Find out",
  left: "On the left channel",
  right: "On the right channel",
  first: "The first to speak",
  second: "The second to speak",
};

export function uploadForm() {
  const file = h("input", { type: "file", required: true, accept: "audio/*,.wav,.flac,.mp3,.ogg,.opus" });
  const customer = h("select", {}, Object.entries(CUSTOMERS).map(([value, name]) => h("option", { value }, name)));
  const submit = h("button", {}, "Read the call");
  const status = h("small", { role: "log" }, "WAV, FLAC, MP3 or Ogg. If the speakers come out swapped, name the customer and read it again.");
  async function onsubmit(event) {
    event.preventDefault();
    const hint = status.textContent;
    submit.disabled = true;
    status.textContent = "Reading. A long call takes some minutes; it appears in the list even if you leave.";
    const answer = await act("POST", "calls", customer.value ? { customer: customer.value } : {}, file.files[0]);
    submit.disabled = false;
    status.textContent = hint;
    if (!answer) return;
    const warning = answer.warnings?.join(" ");
    notice(warning || (answer.is_new ? "The call has been read." : "This call was read before."), Boolean(warning));
    if (submit.isConnected) location.hash = conversationLink(answer.conversation).hash;
  }
  const fields = [h("label", {}, "Recording", file), h("label", {}, "The customer is", customer), submit];
  return card("A recorded call", h("form", { class: "row", onsubmit }, fields), status);
}

export function courseOfCall(turns) {
  const own = turns.filter((turn) => turn.speaker === "customer" && turn.mood);
  if (!own.length) return empty("No customer speaks in this call.");
  const [first, last] = [turns[0].start ?? 0, turns.at(-1).start ?? 0];
  const point = (score, title) => (turn) => ({
    x: (turn.start ?? 0) - first,
    score: score(turn),
    title: `${minutes(turn.start)} ${title(turn)}`,
  });
  const span = Math.max(last - first, 1);
  const shared = { last: span, ticks: [0, span / 2, span].map((x) => [x, minutes(first + x)]) };
  const line = (points, name, more) =>
    chart({ ...shared, ...more, series: [{ kind: "past", points }], description: `${name}: ${points.map((one) => one.title).join(", ")}` });
  const toned = own.filter((turn) => turn.tone);
  const height = (tone) => 1 - TONES.indexOf(tone);
  return [
    h("h3", {}, "Mood, from the words"),
    line(own.map(point((turn) => turn.mood.score, (turn) => `${spaced(turn.mood.label)} ${signed(turn.mood.score)}`)), "Mood"),
    h("h3", {}, "Tone, from the voice"),
    toned.length
      ? line(toned.map(point((turn) => height(turn.tone), (turn) => turn.tone)), "Tone", { height: 120, levels: TONES.map((tone) => [height(tone), tone]) })
      : empty("Tone is off. Whoever runs Moodline can turn it on with calls.tone in moodline.yml."),
  ];
}
