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
