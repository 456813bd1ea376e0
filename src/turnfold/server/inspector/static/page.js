// Building elements, and saying things in the reader's language. Text only ever enters the page as a text node.

const WORDS = await (await fetch("words.json")).json();
let language = "en";

export function setLanguage(wanted) {
  language = wanted.startsWith("zh") ? "zh" : "en";
  document.documentElement.lang = language === "zh" ? "zh-Hans" : "en";
  return language;
}

export function say(key, values = {}) {
  return WORDS[language][key].replace(/\{(\w+)\}/g, (_, name) => shown(values[name]));
}

/** A word for a role or a status. A tool's name stays as it is. */
export function named(prefix, name) {
  return WORDS[language][`${prefix}_${name}`] ?? name;
}

export function shown(value, options) {
  return typeof value === "number" ? value.toLocaleString(language, options) : value;
}

export function when(isoTime) {
  return new Date(isoTime).toLocaleString(language, { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" });
}

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

export const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const note = (text) => html("p", { class: "note" }, text);
