// The third column: each fact with its source and its changes, and the topic tree.

import { column, showMessage, withMasks } from "./messages.js";
import { html, named, note, say, shown } from "./page.js";

const GROUPS = ["rule", "state", "intent", "action", "tools"];
const LONGEST_VALUE = 160;

const isFromTool = (fact) => !["user", "assistant", "system"].includes(fact.source);
const status = (item) => item.status && html("span", { class: `status ${item.status}` }, named("status", item.status));

function source(fact, session) {
  const origin = [named("role", fact.source), say("turn", fact)];
  if (fact.session !== session) return html("small", { title: fact.text }, [fact.session, ...origin].join(" · "));
  const button = { class: "source", title: `${say("show_source")}: ${fact.text}`, click: () => showMessage(fact.message) };
  return html("button", button, origin.join(" · "));
}

function value(fact) {
  const text = withMasks(fact.value.length > LONGEST_VALUE ? `${fact.value.slice(0, LONGEST_VALUE)}…` : fact.value);
  return fact.replaced_at === null ? text : [html("del", {}, text), html("small", {}, say("replaced", { turn: fact.replaced_at }))];
}

function label(fact) {
  if (isFromTool(fact)) return [fact.subject, fact.key].filter(Boolean).join(" · ");
  return fact.kind === "state" ? fact.key : "";
}

/** A fact, above the values that it replaced. */
function factRow([fact, ...earlier], session) {
  const name = label(fact) && html("span", { class: "name" }, label(fact));
  return html(
    "div",
    { class: "fact" },
    html("p", { title: fact.subject }, name, value(fact), status(fact)),
    source(fact, session),
    earlier.map((old) => [html("p", { class: "earlier" }, value(old)), source(old, session)]),
  );
}

/** Each fact with those that it replaced; the ones that changed come first, then the user's, newest first. */
function withChanges(facts) {
  const chains = [];
  for (const old of facts.toReversed()) {
    const replaces = (fact) => fact.turn === old.replaced_at && (fact.key.includes(old.key) || old.key.includes(fact.key));
    const chain = old.replaced_at !== null && chains.find((each) => replaces(each.at(-1)));
    if (chain) chain.push(old);
    else chains.push([old]);
  }
  const rank = (chain) => 2 * (chain.length > 1) + (chain[0].source === "user");
  return chains.sort((first, second) => rank(second) - rank(first));
}

/** One tool result can state hundreds of facts, so they are a group of their own, drawn when it is opened. */
function factGroup(group, facts, session) {
  const title = html("summary", {}, html("b", {}, say(`group_${group}`)), html("small", {}, shown(facts.length)));
  const details = html("details", group === "tools" ? {} : { open: "" }, title);
  const draw = () => details.append(...withChanges(facts).map((chain) => factRow(chain, session)));
  if (details.open) draw();
  else details.addEventListener("toggle", draw, { once: true });
  return html("li", {}, details);
}

function factsColumn(facts, session) {
  const grouped = Object.groupBy(facts, (fact) => (fact.kind === "state" && isFromTool(fact) ? "tools" : fact.kind));
  const groups = GROUPS.map((group) => grouped[group] && factGroup(group, grouped[group], session));
  return column("facts", "", facts.length ? groups : note(say("no_facts")));
}

function point(item, session) {
  return html("div", { class: "fact" }, html("p", {}, withMasks(item.text), status(item)), source({ ...item, session }, session));
}

/** The tree opens down to its leaves, and a branch keeps its own points in a leaf of their own. */
function topicTree(topic, session, isRoot = false) {
  const { first_turn: first, last_turn: last } = topic;
  const turns = first === last ? say("turn", { turn: first }) : say("turn_range", { first, last });
  const dates = [...new Set([topic.first_date, topic.last_date])].join(" – ");
  const name = html("span", { class: "title" }, withMasks(topic.title));
  const span = html("small", {}, [isRoot && topic.first_date, turns].filter(Boolean).join(" · "));
  const title = html("summary", { title: `${topic.title}\n${dates}` }, name, status(topic), span);
  const points = topic.points.map((item) => point(item, session));
  if (!topic.children.length) return html("details", {}, title, html("div", {}, points));
  const own = html("summary", { class: "more" }, say("points", { count: points.length }));
  const children = topic.children.map((child) => topicTree(child, session));
  return html("details", { open: "" }, title, html("div", {}, children, points.length && html("details", {}, own, html("div", {}, points))));
}

export function knowledgeColumn({ facts, topics }, session) {
  const roots = topics.map((topic) => html("li", {}, topicTree(topic, session, true)));
  const tree = column("topics", "", roots.length ? roots : note(say("no_topics")));
  return html("div", { id: "knowledge" }, factsColumn(facts, session), tree);
}
