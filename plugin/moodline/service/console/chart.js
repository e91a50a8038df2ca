// Scores from −1 to 1 as lines. Series differ in dashes and markers, not in colour alone.

import { h, svg } from "./dom.js";

const [LEFT, RIGHT, TOP, BOTTOM] = [76, 14, 10, 24];
const SCORES = [[1, "+1"], [0.5, "positive"], [0, "neutral"], [-0.5, "negative"], [-1, "−1"]];

/**
 * Each series is { name, kind, points }, and a point is { x, score, title } with x from 0 to `last`.
 * A point without a title only anchors its line. `ticks` are [x, label].
 */
export function chart({ series, last, ticks, description, width = 380, height = 210, forecastFrom = null, levels = SCORES }) {
  const x = (value) => LEFT + (value / Math.max(last, 1)) * (width - LEFT - RIGHT);
  const y = (score) => TOP + ((1 - score) / 2) * (height - TOP - BOTTOM);
  const level = ([score, name]) => [
    svg("line", { class: "grid", x1: LEFT, x2: width - RIGHT, y1: y(score), y2: y(score) }),
    svg("text", { x: LEFT - 8, y: y(score) + 4, "text-anchor": "end" }, name),
  ];
  const tick = ([at, label]) =>
    svg("text", { x: x(at), y: height - 6, "text-anchor": at >= last && at > 0 ? "end" : "middle" }, label);
  const line = ({ kind, points }) =>
    svg(
      "g",
      { class: kind },
      svg("polyline", { points: points.map((point) => `${x(point.x)},${y(point.score)}`).join(" ") }),
      points.map((point) => point.title && svg("circle", { cx: x(point.x), cy: y(point.score), r: 3.5 }, svg("title", {}, point.title))),
    );
  const ahead = { class: "ahead", x: x(forecastFrom), y: TOP, width: x(last) - x(forecastFrom), height: y(-1) - TOP };
  const legend = ({ kind, name }) =>
    h("span", {}, svg("svg", { class: kind, width: 26, height: 8, "aria-hidden": "true" }, svg("polyline", { points: "0,4 26,4" })), name);
  return h(
    "figure",
    {},
    svg(
      "svg",
      { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": description },
      forecastFrom !== null && svg("rect", ahead),
      levels.map(level),
      ticks.map(tick),
      series.map(line),
    ),
    series.length > 1 && h("figcaption", {}, series.map(legend)),
  );
}
