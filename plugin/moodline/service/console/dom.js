// Every element is built here, from nodes and never from markup, so that users' text stays text.

export const h = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);
const drawnFrom = new WeakMap();

/** Redraws `element` only if `data` has changed. The focus stays with the control that has the same `data-key`. */
export function draw(element, data, build) {
  const signature = JSON.stringify(data);
  if (drawnFrom.get(element) === signature) return false;
  drawnFrom.set(element, signature);
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren(...present([build(data)]));
  if (key) [...element.querySelectorAll("[data-key]")].find((one) => one.dataset.key === key)?.focus({ preventScroll: true });
  return true;
}

export const empty = (...words) => h("p", { class: "empty" }, words);

export const card = (title, ...children) => h("section", { class: "card" }, h("h2", {}, title), children);

export const button = (label, onclick, attributes = {}) =>
  h("button", { type: "button", onclick, "data-key": label, ...attributes }, label);

export function table(headings, rows, whenEmpty) {
  if (!rows.length) return empty(whenEmpty);
  const head = h("tr", {}, headings.map((heading) => h("th", { scope: "col" }, heading)));
  const body = rows.map((cells) => h("tr", {}, cells.map((cell) => h("td", {}, cell))));
  return h("div", { class: "wide" }, h("table", {}, h("thead", {}, head), h("tbody", {}, body)));
}

export const conversationLink = (id, place = "") =>
  h("a", { href: `#/conversation?${new URLSearchParams({ id })}`, class: "id", "data-key": `${place} ${id}` }, id);

let fading;

export function notice(text, isError = false) {
  const element = document.getElementById("notice");
  element.textContent = text;
  element.className = isError ? "error" : "";
  clearTimeout(fading);
  fading = setTimeout(() => (element.textContent = ""), isError ? 10000 : 4000);
}
