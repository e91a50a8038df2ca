// Retraining, the corrections that wait for it, and the versions that it has made.

import { act, call } from "./api.js";
import { button, card, draw, h, notice, table } from "./dom.js";
import { clock, excerpt, plural, spaced } from "./words.js";

const STATES = { accepted: "✓ Accepted", refused: "✕ Refused", failed: "✕ Failed" };

function figures(checks, open = false) {
  const shown = (figure) => figure?.toFixed(1) ?? "";
  const row = (check) => [check.name, shown(check.before), shown(check.after), shown(check.limit), check.passed ? "✓ passed" : h("strong", {}, "✕ failed")];
  return checks && h("details", { open }, h("summary", {}, "The gate's figures"), table(["Check", "Before", "After", "Limit", "Result"], checks.map(row)));
}

function retraining({ run, active, corrections, needed, every }, start) {
  const isRunning = run?.state === "running";
  const lacking = needed - corrections.pending;
  const schedule = every ? ` Retraining also runs by itself, at most every ${+(every / 3600).toFixed(2)} h.` : "";
  return [
    h("p", {}, h("strong", {}, active), ` is active. ${plural(corrections.pending, "correction")} pending, ${corrections.consolidated} learnt.${schedule}`),
    lacking > 0 && h("p", { class: "empty" }, `Retraining needs ${lacking} more. `, h("a", { href: "#/review" }, "Review some turns"), "."),
    h("p", {}, button("Retrain now", start, { class: "primary", disabled: isRunning })),
    isRunning && h("p", {}, `Retraining on ${plural(run.corrections, "correction")}: ${run.phase ?? "starting"}…`),
    run && !isRunning && [h("p", {}, h("strong", {}, STATES[run.state]), ` (${clock(run.time)}). ${run.message}`), figures(run.checks, run.state === "refused")],
  ];
}

export function learningPage() {
  const [status, pending, versions] = [h("div", { "aria-live": "polite" }), h("div"), h("div")];
  let listedAt = null;

  async function change(path, fields, done) {
    if (await act("POST", path, fields)) notice(done);
    await refresh().catch(() => {});
  }

  const withdraw = (list) => change("corrections/withdraw", { numbers: list.map((one) => one.number) }, "Withdrawn.");
  const correctionRow = (one) => [
    [one.before && h("small", {}, excerpt(one.before)), h("span", { dir: "auto" }, one.text.slice(0, 1000))],
    [one.sentiment.map(spaced).join(" or "), one.doubted && h("small", {}, "⚠ may be a slip")],
    [one.operator ?? "", h("small", {}, clock(one.time))],
    button("Withdraw", () => withdraw([one]), { "data-key": `withdraw ${one.number}` }),
  ];
  const versionRow = (one) => [
    h("strong", {}, one.name),
    one.time ? [`${clock(one.time)}, from ${plural(one.corrections, "correction")}`, figures(one.checks)] : "The base model",
    one.active
      ? "✓ Active"
      : button(one.usable ? "Make active" : "Old encoder", () => change("versions/activate", { version: `${one.number}` }, `${one.name} is active.`), {
          disabled: !one.usable,
          "data-key": one.name,
        }),
  ];

  async function refresh() {
    const state = await call("GET", "retrain");
    draw(status, state, () => retraining(state, () => change("retrain", {}, "Retraining has started.")));
    if (listedAt === JSON.stringify(state)) return;
    const [{ corrections }, listed] = await Promise.all([call("GET", "corrections"), call("GET", "versions")]);
    const doubted = corrections.filter((one) => one.doubted);
    draw(pending, [corrections, state.corrections], () => [
      doubted.length > 0 && h("p", {}, button(`Withdraw the ${doubted.length} that may be slips`, () => withdraw(doubted))),
      table(["Turn", "Label", "By", "Action"], corrections.map(correctionRow), "No correction is pending. Labels from conversations and from Review wait here."),
      corrections.length < state.corrections.pending && h("small", {}, `The first ${corrections.length} are shown.`),
    ]);
    draw(versions, listed, () => table(["Version", "Made", "State"], listed.versions.map(versionRow)));
    listedAt = JSON.stringify(state);
  }

  return {
    element: h("div", {}, h("h1", {}, "Learning"), h("div", { class: "pairs" }, card("Retraining", status), card("Versions", versions)), card("Pending corrections", pending)),
    live: true,
    refresh,
  };
}
