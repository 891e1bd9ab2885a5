// Keeps a conversation's page in step with the server.
// The socket carries a reply's text as it grows. For any other change it says only "changed", and the page
// fetches the log again. So a reload, a dropped connection and a second tab all need the same one mechanism.
import { fit, notify, words } from "./app.js";
import { choose, chosen } from "./attachments.js";
import { keepDraft } from "./drafts.js";

const page = document.querySelector("[data-live]");
const log = document.getElementById("log");
const composer = document.getElementById("composer");
const field = composer.elements.text;
const FORBIDDEN = 4403;

const rendered = new WeakMap();
const liveText = new Map();
let socket;
let sending = null;
let refreshing = Promise.resolve();
let refreshQueued = false;

// The end stays in view if it was. Otherwise the message at the top stays where it is.
function keepingPlace(change, follows = true) {
  const atEnd = follows && !log.dataset.end && page.scrollHeight - page.scrollTop - page.clientHeight < 80;
  const edge = page.getBoundingClientRect().top;
  const anchor = atEnd ? null : [...log.querySelectorAll(":scope > .message")].find((each) => each.getBoundingClientRect().bottom > edge);
  const top = anchor?.getBoundingClientRect().top;
  change();
  const kept = anchor && document.getElementById(anchor.id);
  if (atEnd) page.scrollTop = page.scrollHeight;
  else if (kept) page.scrollTop += kept.getBoundingClientRect().top - top;
}

function leave() {
  keepDraft("");
  location.assign("/#closed");
}

function adopt(element, html = element.outerHTML) {
  rendered.set(element, html);
  htmx.process(element);
  for (const block of element.querySelectorAll(".prose pre")) {
    block.append(document.getElementById("copy-code").content.cloneNode(true));
  }
  if ("more" in element.dataset) edgeWatcher.observe(element);
}

function showLiveText() {
  for (const [id, html] of liveText) {
    const message = document.getElementById(`m-${id}`);
    if (message?.ariaBusy === "true") message.querySelector(".prose").innerHTML = html;
    else if (message) liveText.delete(id);
  }
}

// Only messages that changed are replaced, so selections, focus and open lists stay.
function patch(fresh) {
  const wanted = [...fresh.children];
  const ids = new Set(wanted.map((element) => element.id));
  for (const old of [...log.children]) if (!ids.has(old.id)) old.remove();
  let previous = null;
  for (const element of wanted) {
    const old = document.getElementById(element.id);
    const html = element.outerHTML;
    if (old && rendered.get(old) === html) {
      previous = old;
      continue;
    }
    if (old?.ariaBusy === "true" && element.ariaBusy !== "true") {
      document.getElementById("announcer").textContent = element.querySelector(".prose, .notice")?.textContent;
    }
    const list = element.querySelector("details.shown");
    if (list && old?.querySelector("details.shown")) list.open = old.querySelector("details.shown").open;
    old?.remove();
    if (previous) previous.after(element);
    else log.prepend(element);
    adopt(element, html);
    previous = element;
  }
  Object.assign(log.dataset, fresh.dataset);
  showLiveText();
  showState();
}

function showState() {
  const writing = log.dataset.writing === "1";
  document.getElementById("stop").hidden = !writing;
  document.getElementById("send").hidden = writing && !("group" in page.dataset);
  for (const title of document.querySelectorAll("[data-title-of-open]")) title.textContent = log.dataset.title;
}

// `more` is "earlier", "later" or "newest".
function refresh(more = "") {
  if (refreshQueued && !more) return;
  refreshQueued = true;
  refreshing = refreshing.then(async () => {
    refreshQueued = false;
    const { start, end, unread } = more === "newest" ? { start: "", end: "", unread: "" } : log.dataset;
    const query = new URLSearchParams({ start, end, unread, more, ...(document.hidden && { hidden: "" }) });
    const response = await fetch(`${page.dataset.live}log/?${query}`);
    if (response.redirected) return location.reload();
    if (response.status === 404) return leave();
    if (!response.ok) return;
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("log");
    keepingPlace(() => patch(fresh), !more);
    if (more === "newest") page.scrollTop = page.scrollHeight;
  }).catch(() => {});
}

// What was typed while the message was on its way stays.
function clear(sent) {
  if (field.value.startsWith(sent)) field.value = field.value.slice(sent.length);
  keepDraft();
  fit(field);
  if (log.dataset.end) refresh("newest");
  page.scrollTop = page.scrollHeight;
}

const handlers = {
  changed: () => refresh(),
  text({ id, html }) {
    liveText.set(id, html);
    keepingPlace(showLiveText);
  },
  stored() {
    clear(sending);
    sending = null;
  },
  error({ error }) {
    sending = null;
    notify(error);
  },
};

function connect(pause = 250) {
  let openedAt = Infinity;
  socket = new WebSocket(`${location.origin.replace("http", "ws")}${page.dataset.live}socket/`);
  socket.onopen = () => {
    openedAt = Date.now();
    document.getElementById("offline").hidden = true;
    if (sending !== null) transmit();
    refresh();
  };
  socket.onmessage = ({ data }) => {
    const frame = JSON.parse(data);
    handlers[frame.type](frame);
  };
  socket.onclose = ({ code }) => {
    // The log's own address says whether the member was signed out, or has lost the conversation.
    if (code === FORBIDDEN) return refresh();
    // A server whose database is away opens the socket only to say so.
    if (Date.now() - openedAt > 1000) pause = 250;
    if (sending !== null) handlers.error({ error: words.offline });
    document.getElementById("offline").hidden = pause < 1000;
    refresh();
    setTimeout(() => connect(Math.min(2 * pause, 4000)), pause);
  };
}

function transmit() {
  socket.send(JSON.stringify({ type: "send", text: sending }));
}

// Files go by a request, since the socket carries only text.
function sendFiles() {
  if (composer.matches(".htmx-request")) return;
  const [text, files] = [field.value, chosen()];
  const finish = ({ detail }) => {
    if (!detail.successful) return;
    choose(chosen().filter((file) => !files.includes(file)));
    clear(text);
  };
  composer.addEventListener("htmx:afterRequest", finish, { once: true });
  htmx.trigger(composer, "natmem:files");
}

composer.addEventListener("submit", (event) => {
  event.preventDefault();
  if (sending !== null || document.getElementById("send").hidden) return;
  if (socket.readyState > WebSocket.OPEN) return notify(words.offline);
  if (chosen().length) return sendFiles();
  sending = field.value;
  if (socket.readyState === WebSocket.OPEN) transmit();
});
document.getElementById("stop").addEventListener("click", ({ currentTarget }) => {
  const anyones = log.dataset.own !== "1";
  if (!anyones || confirm(currentTarget.dataset.anothers)) socket.send(JSON.stringify({ type: "stop", anyones }));
});
log.addEventListener("click", ({ target }) => target.matches("[data-more]") && refresh(target.id));
document.addEventListener("visibilitychange", () => !document.hidden && "group" in page.dataset && refresh());
document.addEventListener("natmem:done", () => refresh());

// A process that dies in mid-reply tells nobody.
setInterval(() => log.dataset.writing === "1" && refresh(), 15000);

// A notice above, a growing box or a phone's keyboard takes room from the log. Its end should stay in view.
let height = page.clientHeight;
new ResizeObserver(() => {
  if (page.scrollHeight - page.scrollTop - height < 80) page.scrollTop += Math.max(height - page.clientHeight, 0);
  height = page.clientHeight;
}).observe(page);

const edgeWatcher = new IntersectionObserver((all) => all.forEach((seen) => seen.isIntersecting && refresh(seen.target.id)), { root: page });
for (const element of log.children) adopt(element);
showState();
const linked = document.getElementById(location.hash.slice(1) || "unread");
if (linked) linked.scrollIntoView({ block: "center" });
else page.scrollTop = page.scrollHeight;
connect();
