// Keeps what is typed in the composer through a reload. It stays in this tab, and goes when the member signs out.
const member = document.getElementById("words").dataset.member;
const field = document.querySelector("[data-draft]");
const key = `draft ${member} ${location.pathname}`;

export function keepDraft(text = field.value) {
  if (text) sessionStorage.setItem(key, text);
  else sessionStorage.removeItem(key);
}

if (!member) sessionStorage.clear();
if (field) {
  field.value ||= sessionStorage.getItem(key) ?? "";
  field.addEventListener("input", () => keepDraft());
  // The form has started a conversation, or the conversation was deleted.
  document.addEventListener("htmx:beforeOnLoad", ({ detail: { xhr, elt } }) => {
    const ends = elt === field.form || (document.querySelector("[data-live]") && !elt.closest(".sidebar"));
    const to = xhr.getResponseHeader("HX-Redirect");
    if (!ends || !to || to.startsWith("/sign-in")) return;
    // Or the Back button would show it again, though its conversation may be a temporary one.
    field.value = "";
    keepDraft();
  });
}
