// The two columns of messages: the history, and the view that the model got.

import { html, named, note, say } from "./page.js";

const MASK = /([\w]{0,3}\*{3,4}[\w@.-]{0,80}#[a-z0-9]{8})/;
const HEADING = /^(\[[^\]]{1,12}\]|【[^】]{1,10}】)(.*)$/;

export function withMasks(text) {
  return text.split(MASK).map((piece, at) => (at % 2 ? html("mark", {}, piece) : piece));
}

function block(kind, text) {
  const lines = text.split("\n").map((line) => {
    const [, heading, rest] = line.match(HEADING) ?? [null, null, line];
    return html("p", {}, heading && html("b", {}, heading), withMasks(rest));
  });
  return html("li", { class: `block ${kind}` }, html("header", {}, html("b", {}, say(kind))), lines);
}

function message(item, attributes, ...remarks) {
  const header = html("header", {}, html("b", {}, named("role", item.role)), remarks.filter(Boolean).join(" · "));
  const kind = `message ${item.role} ${attributes.class ?? ""}`;
  return html("li", { ...attributes, class: kind }, header, html("p", {}, withMasks(item.text)));
}

export function column(id, count, ...content) {
  const header = html("header", {}, html("h2", {}, say(id)), html("span", {}, count));
  return html("section", { id, class: "card column" }, header, html("ol", { class: "scroll", tabindex: 0 }, content));
}

export function historyColumn({ history, hidden_messages: hidden }) {
  const folded = history.filter((item) => item.folded);
  const items = history.map((item) => [
    message(
      item,
      { id: `message-${item.index}`, class: item.folded ? "folded" : "" },
      item.turn && say("turn", item),
      item.date,
      item.excerpted && say("excerpted"),
    ),
    item === folded.at(-1) && html("li", { id: "crease" }, say("folded_above")),
  ]);
  const count = say("history_count", { count: history.length, folded: folded.length });
  return column("history", count, hidden && note(say("hidden", { count: hidden })), items);
}

export function viewColumn({ view, report }) {
  if (!report) return column("view", "", note(say("no_view")));
  return column(
    "view",
    say("view_count", { count: view.length }),
    report.step_down && note(say("step_down", { level: report.step_down, reason: report.step_down_reason })),
    report.dropped_rules.length && note(say("dropped_rules", { rules: report.dropped_rules.join(" / ") })),
    view.map((item) => [
      item.added && block(item.has_memory ? "memory" : "aside", item.added),
      item.text && message(item, {}),
    ]),
  );
}

export function scrollHistoryTo(item) {
  const list = item.parentElement;
  list.scrollTop = item.offsetTop - (list.clientHeight - item.offsetHeight) / 2;
}

export function showMessage(index) {
  document.querySelector(".sought")?.classList.remove("sought");
  const item = document.getElementById(`message-${index}`);
  if (!item) return;
  item.classList.add("sought");
  scrollHistoryTo(item);
  item.parentElement.scrollIntoView({ block: "nearest" });
}
