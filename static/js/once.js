// A form that is on its way, or whose answer is loading another page, is not sent again.
// Left to itself, htmx queues a second Enter or click, and sends it when the first is answered.
const sent = new WeakSet();
const leaves = (xhr) => ["HX-Redirect", "HX-Refresh"].some((name) => xhr.getResponseHeader(name))
  || (xhr.getResponseHeader("HX-Trigger") === "natmem:done" && !document.querySelector("[data-live]"));

function hold(element, milliseconds) {
  sent.add(element);
  // The answer may turn out to be a download, which leaves the page as it is.
  setTimeout(() => sent.delete(element), milliseconds);
}

document.addEventListener("htmx:confirm", (event) => {
  const { elt, verb } = event.detail;
  // A switch that is flipped twice means something else each time.
  if (verb === "post" && sent.has(elt) && !elt.querySelector("[data-submits]") && ["submit", "click"].includes(event.detail.triggeringEvent?.type)) {
    event.preventDefault();
  }
});
document.addEventListener("htmx:beforeSend", ({ detail: { elt, xhr } }) => {
  sent.add(elt);
  xhr.addEventListener("loadend", () => (leaves(xhr) ? hold(elt, 10000) : sent.delete(elt)));
});

addEventListener("submit", (event) => {
  if (event.defaultPrevented || event.target.method !== "post") return;
  if (sent.has(event.target)) event.preventDefault();
  else hold(event.target, 3000);
});
