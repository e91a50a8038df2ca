// Signs in, picks the page, and keeps it fresh.
// A page is { element, refresh(), live, keys }: a `live` one is refreshed every second.

import { act, call, keepSession, Offline, session } from "./api.js";
import { conversationPage } from "./conversation.js";
import { button, card, draw, empty, h } from "./dom.js";
import { learningPage } from "./learning.js";
import { overviewPage } from "./overview.js";
import { queuePage, watchQueue } from "./queue.js";
import { recentPage } from "./recent.js";
import { reviewPage } from "./review.js";

const PAGES = {
  queue: ["Queue", queuePage],
  conversations: ["Conversations", recentPage],
  overview: ["Overview", overviewPage],
  review: ["Review", reviewPage],
  learning: ["Learning", learningPage],
  conversation: [null, conversationPage],
};
const main = document.querySelector("main");
const underWay = new Set();
let page = null;
let waiting = 0;
let nextBeat = 0;

function route() {
  const [path, query] = location.hash.replace(/^#\/?/, "").split("?");
  return [Object.hasOwn(PAGES, path) ? path : "queue", new URLSearchParams(query)];
}

function open() {
  const [name, query] = route();
  page = session() ? PAGES[name][1](query) : null;
  main.replaceChildren(page?.element ?? signIn(query.get("key") ?? ""));
  if (query.has("key")) history.replaceState(null, "", "#/queue");
  (main.querySelector("[autofocus]") ?? main).focus({ preventScroll: true });
  drawHeader();
  tick(true);
}

function signIn(givenKey) {
  const name = h("input", { autocomplete: "username", required: true, maxlength: 60, autofocus: true });
  const key = h("input", { type: "password", autocomplete: "current-password", required: true, value: givenKey });
  async function onsubmit(event) {
    event.preventDefault();
    const answer = await act("POST", "session", { name: name.value, key: key.value });
    if (answer) keepSession(answer);
  }
  const form = h(
    "form",
    { onsubmit },
    h("label", {}, "Your name", name),
    h("label", {}, "Operators' key", key),
    h("small", {}, "Whoever runs Moodline has the key, in .moodline/operator-key."),
    h("button", { class: "primary" }, "Sign in"),
  );
  return h("div", { class: "narrow" }, card("Sign in to the console", form));
}

async function signOut() {
  await act("DELETE", "heartbeat");
  keepSession(null);
}

function drawHeader() {
  const name = session()?.name;
  const [current] = route();
  document.title = `${name && waiting ? `(${waiting} waiting) ` : ""}Moodline`;
  const link = ([path, [title]]) =>
    title &&
    h(
      "a",
      { href: `#/${path}`, "aria-current": path === current && "page", "data-key": path },
      title,
      path === "queue" && waiting > 0 && h("span", { class: "count" }, `${waiting} waiting`),
    );
  draw(document.querySelector("nav"), [name, current, waiting], () => name && Object.entries(PAGES).map(link));
  const canAsk = globalThis.Notification?.permission === "default";
  draw(document.getElementById("account"), [name, canAsk], () => name && [
    canAsk && button("Turn on notifications", () => Notification.requestPermission().then(drawHeader)),
    h("span", {}, name),
    button("Sign out", signOut),
  ]);
}

/** Runs a job unless its last run is still under way. A lost connection has its own banner. */
async function once(key, job, onError = () => {}) {
  if (underWay.has(key)) return;
  underWay.add(key);
  try {
    await job();
  } catch (error) {
    if (!(error instanceof Offline)) onError(error);
  } finally {
    underWay.delete(key);
  }
}

function tick(isNew = false) {
  if (!session()) return;
  if (Date.now() > nextBeat) {
    once("heartbeat", async () => {
      nextBeat = Date.now() + 1000 * Math.min(10, (await call("POST", "heartbeat")).present_for / 4);
    });
  }
  once("queue", async () => {
    waiting = await watchQueue();
    drawHeader();
  });
  const shown = page;
  if (shown && (isNew || !shown.loaded || (shown.live && !document.hidden))) {
    const refresh = () => shown.refresh().then(() => (shown.loaded = true));
    once(shown, refresh, (error) => {
      if (page === shown) main.replaceChildren(card("This cannot be shown", empty(error.message)));
      Object.assign(shown, { loaded: true, live: false });
    });
  }
}

addEventListener("keydown", (event) => {
  const typing = event.target.matches("input, textarea, select");
  if (typing || event.ctrlKey || event.metaKey || event.altKey || !page?.keys?.[event.key]) return;
  event.preventDefault();
  if (!event.repeat || "jk".includes(event.key)) page.keys[event.key]();
});
addEventListener("hashchange", open);
for (const change of ["session", "storage"]) {
  addEventListener(change, () => {
    nextBeat = 0;
    open();
  });
}
new Worker("console/tick.js").onmessage = () => tick();
open();
