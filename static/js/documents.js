// Refuses a file that is over the limit before it is sent, and lets the same file be chosen again after a refusal.
import { notify } from "./app.js";

for (const form of document.querySelectorAll("form[data-largest]")) {
  const chooser = form.querySelector("[type=file]");
  form.addEventListener("htmx:beforeRequest", (event) => {
    const large = [...chooser.files].find((file) => file.size > form.dataset.largest);
    if (large) notify(`${large.name}: ${form.dataset.tooLarge}`);
    if (large || !chooser.files.length) event.preventDefault();
    chooser.value = "";
  });
}

// Follows text recognition, without disturbing a form that is being filled in.
async function follow() {
  if (!document.querySelector("[data-recognising]")) return;
  const response = await fetch(location.href).catch(() => null);
  if (response?.ok) {
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    for (const part of fresh.querySelectorAll("#facts, #as-read")) document.getElementById(part.id)?.replaceWith(part);
  }
  setTimeout(follow, 2000);
}
setTimeout(follow, 2000);
