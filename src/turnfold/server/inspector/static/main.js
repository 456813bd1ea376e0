// The list of sessions, and the page for the one that the address names.

import { charts } from "./charts.js";
import { knowledgeColumn } from "./knowledge.js";
import { historyColumn, scrollHistoryTo, viewColumn } from "./messages.js";
import { html, note, say, setLanguage, shown, when } from "./page.js";

const CALLER_TAG = /@key-([0-9a-f]{6})[0-9a-f]{14}$/;
const byId = (id) => document.getElementById(id);
const address = () => new URLSearchParams(location.hash.slice(1));
let sessions = [];
let language;
let latestLoad = 0;

async function get(path) {
  const reply = await fetch(`../api/${path}`);
  const body = await reply.json();
  if (!reply.ok) throw new Error(body.error.message);
  return body;
}

function linkTo(changes) {
  return `#${new URLSearchParams({ ...Object.fromEntries(address()), ...changes })}`;
}

const untagged = (name) => name.replace(CALLER_TAG, "");

function owner({ session, user }) {
  const key = (user || session).match(CALLER_TAG)?.[1];
  return [user ? say("user_named", { user: untagged(user) }) : say("no_user"), key && say("key_named", { key })]
    .filter(Boolean)
    .join(" · ");
}

function chosen() {
  return address().has("session") ? { session: address().get("session"), user: address().get("user") } : sessions[0];
}

function listSessions() {
  const current = chosen();
  const items = sessions.map(({ session, user, updated }) => {
    const isCurrent = session === current.session && (user ?? "") === (current.user ?? "");
    const link = { href: linkTo({ session, user: user ?? "" }), "aria-current": isCurrent };
    const details = [owner({ session, user }), when(updated)].map((text) => html("small", {}, text));
    return html("li", {}, html("a", link, html("b", {}, untagged(session)), details));
  });
  byId("sessions").replaceChildren(...(items.length || !byId("filter").value ? items : [note(say("no_match"))]));
}

function heading(names, { calls, report, history }) {
  const last = calls.at(-1);
  const figure = (label, value) => html("div", {}, html("dt", {}, label), html("dd", {}, shown(value)));
  return html(
    "header",
    { id: "summary" },
    html("hgroup", {}, html("h1", {}, untagged(names.session)), html("p", {}, owner(names))),
    html(
      "dl",
      {},
      figure(say("turns"), history.at(-1)?.turn ?? 0),
      report && figure(say("history_tokens"), report.tokens_before),
      report && figure(say("view_tokens", report), report.tokens_after),
      last && figure(say("folds"), calls.filter((call) => call.folded).length),
      last && figure(say("bill_share"), shown(last.bill / last.bill_whole, { style: "percent" })),
    ),
  );
}

async function sessionPage() {
  const names = chosen();
  if (!names) return [note(say(byId("filter").value ? "no_match" : "no_sessions"))];
  const query = names.user ? `?${new URLSearchParams({ user: names.user })}` : "";
  const data = await get(`sessions/${encodeURIComponent(names.session)}/inspection${query}`);
  const columns = html("div", { id: "columns" }, historyColumn(data), viewColumn(data), knowledgeColumn(data, names.session));
  return [heading(names, data), data.calls.length && charts(data.calls, data.report?.budget), columns].filter(Boolean);
}

async function fetchSessions() {
  sessions = await get(`sessions?${new URLSearchParams({ containing: byId("filter").value })}`);
  listSessions();
}

async function load() {
  const thisLoad = ++latestLoad;
  language = setLanguage(address().get("lang") ?? navigator.language);
  for (const node of document.querySelectorAll("[data-word]")) node.textContent = say(node.dataset.word);
  byId("filter").placeholder = byId("filter").ariaLabel = say("filter");
  const content = await fetchSessions()
    .then(sessionPage)
    .catch((error) => [note(say("failed", { reason: error.message }))]);
  // A slow answer must not replace the session that was chosen after it.
  if (thisLoad !== latestLoad) return;
  byId("session").replaceChildren(...content);
  if (byId("crease")) scrollHistoryTo(byId("crease"));
}

byId("filter").addEventListener("input", fetchSessions);
byId("refresh").addEventListener("click", load);
byId("language").addEventListener("click", () => (location.hash = linkTo({ lang: language === "zh" ? "en" : "zh" })));
addEventListener("hashchange", load);
load();
