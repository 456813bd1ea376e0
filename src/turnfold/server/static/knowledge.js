// The third column: each fact with its source and its changes, and the topic tree.

import { column, showMessage, withMasks } from "./messages.js";
import { html, named, note, say } from "./page.js";

const KINDS = ["rule", "intent", "state", "action"];

function source(fact, session) {
  const origin = [named("role", fact.source), say("turn", fact)];
  if (fact.session !== session) return html("small", { title: fact.text }, [fact.session, ...origin].join(" · "));
  const button = { class: "source", title: `${say("show_source")}: ${fact.text}`, click: () => showMessage(fact.message) };
  return html("button", button, origin.join(" · "));
}

function value(fact) {
  const text = withMasks(fact.value);
  return fact.replaced_at === null ? text : [html("del", {}, text), html("small", {}, say("replaced", { turn: fact.replaced_at }))];
}

/** A fact, above the values that it replaced. */
function factRow([fact, ...earlier], session) {
  const name = fact.kind === "rule" || fact.key === fact.value ? "" : [fact.subject, fact.key].filter(Boolean).join(" · ");
  const status = fact.status && html("span", { class: `status ${fact.status}` }, named("status", fact.status));
  return html(
    "li",
    { class: "fact" },
    html("p", {}, name && html("span", { class: "name" }, name), value(fact), status),
    source(fact, session),
    earlier.map((old) => [html("p", { class: "earlier" }, value(old)), source(old, session)]),
  );
}

/** Newest first. A replaced fact joins the one of the same name from the turn that replaced it. */
function withChanges(facts) {
  const chains = [];
  for (const fact of facts.toReversed()) {
    const successors = fact.replaced_at === null ? [] : chains.filter((chain) => chain.at(-1).turn === fact.replaced_at);
    const chain = successors.find((each) => each.at(-1).key === fact.key);
    if (chain) chain.push(fact);
    else chains.push([fact]);
  }
  return chains;
}

function factsColumn(facts, session) {
  const groups = KINDS.map((kind) => {
    const rows = withChanges(facts.filter((fact) => fact.kind === kind)).map((chain) => factRow(chain, session));
    return rows.length && [html("li", { class: "kind" }, html("h3", {}, say(`kind_${kind}`))), rows];
  });
  return column("facts", "", facts.length ? groups : note(say("no_facts")));
}

function topicItem(topic) {
  return "";
}

export function knowledgeColumn({ facts, topics }, session) {
  const tree = column("topics", "", topics.length ? topics.map(topicItem) : note(say("no_topics")));
  return html("div", { id: "knowledge" }, factsColumn(facts, session), tree);
}
