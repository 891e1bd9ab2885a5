// What every page does: notices, the dialog, the drawer, copying and the composer's keys.
// Pages ask for these with data attributes, because the content security policy allows no inline script.
import "./drafts.js";
import "./once.js";
import "./sidebar.js";

export const words = document.getElementById("words").dataset;
const dialog = document.getElementById("dialog");

export function notify(text, kind = "error") {
  const notice = Object.assign(document.createElement("p"), { className: `notice ${kind}`, textContent: text });
  const open = document.querySelector("dialog[open] form");
  if (open) {
    open.querySelector("[role=alert]")?.remove();
    notice.role = "alert";
    open.lastElementChild.before(notice);
  } else {
    document.getElementById("toasts").replaceChildren(notice);
    fade(notice);
  }
}

function fade(notice) {
  notice.addEventListener("click", () => notice.remove());
  setTimeout(() => notice.remove(), notice.matches(".error") ? 12000 : 4000);
}

export function fit(textarea) {
  textarea.style.height = "auto";
  textarea.style.height = `${textarea.scrollHeight}px`;
}

async function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // Over plain HTTP on a home network, browsers withhold the clipboard API.
  const field = Object.assign(document.createElement("textarea"), { className: "unseen", value: text });
  (document.querySelector("dialog[open]") ?? document.body).append(field);
  field.select();
  document.execCommand("copy");
  field.remove();
}

function setDrawer(open) {
  document.body.classList.toggle("drawer-open", open);
  document.querySelector(".opener")?.setAttribute("aria-expanded", open);
}

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) if (menu !== except) menu.open = false;
}

// A menu that opens near the foot of the screen would hide its last items.
function reveal(menu) {
  if (menu?.matches(".menu[open]")) menu.lastElementChild.scrollIntoView({ block: "nearest" });
}

document.addEventListener("click", async ({ target }) => {
  closeMenus(target.closest(".menu > summary")?.parentElement);
  if (target.closest("[data-drawer]")) setDrawer(!document.body.classList.contains("drawer-open"));
  if (target.closest("[data-close]")) target.closest("dialog").close();
  if (target.closest("[data-print]")) print();
  const opener = target.closest("[data-opens]");
  if (opener) document.getElementById(opener.dataset.opens).showModal();
  const copier = target.closest("[data-copy]");
  if (copier) {
    await copy(copier.dataset.copy || copier.previousElementSibling.textContent);
    notify(words.copied, "success");
  }
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    closeMenus();
    setDrawer(false);
  }
  // Safari ends a composition before its Enter arrives, and marks that Enter with code 229.
  const composing = event.isComposing || event.keyCode === 229;
  const hasKeyboard = matchMedia("(hover: hover)").matches;
  if (event.key === "Enter" && !event.shiftKey && !composing && hasKeyboard && event.target.matches("[data-enter-sends]")) {
    event.preventDefault();
    event.target.form.requestSubmit();
  }
});

document.addEventListener("input", ({ target }) => target.matches(".composer textarea") && fit(target));
document.addEventListener("change", ({ target }) => target.matches("[data-submits]") && target.form.requestSubmit());

document.addEventListener("htmx:afterSwap", ({ detail }) => {
  if (detail.target === dialog && !dialog.open) dialog.showModal();
  reveal(detail.target.closest(".menu"));
});
document.addEventListener("toggle", ({ target }) => reveal(target), true);
// The answers whose text is a reason for the member.
export const EXPLAINED = [408, 413, 422, 503];
document.addEventListener("htmx:responseError", ({ detail: { xhr, elt } }) => {
  if (elt.id !== "status") notify(EXPLAINED.includes(xhr.status) ? xhr.responseText : xhr.status === 404 ? words.gone : words.failed);
});
document.addEventListener("htmx:sendError", ({ detail }) => detail.elt.id !== "status" && notify(words.offline));
document.addEventListener("natmem:done", () => {
  dialog.close();
  if (!document.querySelector("[data-live]")) location.reload();
});

// An open page costs the server little: its notices are fetched often only while one is about to change.
let ticks = 0;
setInterval(() => {
  const status = document.getElementById("status");
  const isDue = ++ticks % 10 === 0 || status?.querySelector("progress, [data-passing]");
  if (status && isDue && !document.hidden) htmx.trigger(status, "natmem:poll");
}, 3000);

document.querySelectorAll("#toasts .notice").forEach(fade);
for (const field of document.querySelectorAll("[data-draft]")) if (field.value) fit(field);
if (location.hash === "#closed") {
  history.replaceState(null, "", location.pathname);
  notify(words.closed, "warning");
}
for (const field of document.querySelectorAll("input[data-browser-zone]")) {
  field.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
}
