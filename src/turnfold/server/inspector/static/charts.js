// Tokens and the bill, call by call.

import { html, say, shown, svg } from "./page.js";

const PLOT = { left: 44, right: 14, top: 8, bottom: 20 };
const TICKS = 4;

function roundStep(largest, steps) {
  const rough = Math.max(largest, steps) / steps;
  const power = 10 ** Math.floor(Math.log10(rough));
  return [1, 2, 5, 10].find((factor) => factor * power >= rough) * power;
}

function multiples(step, from, to) {
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, at) => (first + at) * step);
}

function plot({ calls, whole, compressed, budget }, width, height) {
  const largest = calls.reduce((most, call) => Math.max(most, call[whole], call[compressed]), budget ?? 1);
  const [first, last] = [calls[0].turn, calls.at(-1).turn];
  const x = (turn) => PLOT.left + ((turn - first) / (last - first || 1)) * (width - PLOT.left - PLOT.right);
  const y = (value) => height - PLOT.bottom - (value / largest) * (height - PLOT.top - PLOT.bottom);
  const points = (key) => calls.map((call) => `${x(call.turn)},${y(call[key])}`).join(" ");
  const across = (value, kind) => svg("line", { class: kind, x1: PLOT.left, x2: width - PLOT.right, y1: y(value), y2: y(value) });
  const label = (text, at) => svg("text", at, text);
  return svg(
    "svg",
    { width, height, "aria-hidden": true },
    multiples(roundStep(largest, TICKS), 0, largest).map((value) => [
      across(value, "grid"),
      label(shown(value, { notation: "compact" }), { x: PLOT.left - 7, y: y(value) + 4, "text-anchor": "end" }),
    ]),
    multiples(roundStep(last - first, width / 110), first, last).map((turn) =>
      label(say("turn", { turn }), { x: x(turn), y: height - 4, "text-anchor": x(turn) > width - 40 ? "end" : "middle" }),
    ),
    svg("polygon", { class: "area", points: `${x(first)},${y(0)} ${points(compressed)} ${x(last)},${y(0)}` }),
    budget && across(budget, "budget"),
    svg("polyline", { class: "whole", points: points(whole) }),
    svg("polyline", { class: "compressed", points: points(compressed) }),
    budget &&
      calls
        .filter((call) => call.folded)
        .map((call) => svg("circle", { class: "fold", cx: x(call.turn), cy: y(call[compressed]), r: 3 })),
  );
}

function chart(title, remark, keys, series) {
  const canvas = html("div", { class: "canvas" });
  new ResizeObserver(() => {
    if (canvas.isConnected) canvas.replaceChildren(plot(series, canvas.clientWidth, canvas.clientHeight));
  }).observe(canvas);
  const legend = keys.map((key) => html("span", { class: `key ${key}` }, say(key)));
  const caption = html("figcaption", {}, html("h2", {}, say(title)), legend);
  return html("figure", { class: "card" }, caption, canvas, html("small", {}, say(remark)));
}

export function charts(calls, budget) {
  const tokens = { calls, whole: "tokens_whole", compressed: "tokens", budget };
  const bill = { calls, whole: "bill_whole", compressed: "bill" };
  return html(
    "section",
    { id: "charts" },
    chart("tokens_chart", "tokens_note", ["whole", "compressed", "budget", "fold"], tokens),
    chart("bill_chart", "bill_note", ["whole", "compressed"], bill),
  );
}
