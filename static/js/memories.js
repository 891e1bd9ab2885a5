// The dashboard: the filters' fold, choosing several memories, and the review queue's keys.

const boxes = [...document.querySelectorAll(".records [name=record]")];
const all = document.querySelector("[data-chooses-all]");
const queue = document.getElementById("queue");

function countChosen() {
  const chosen = boxes.filter((box) => box.checked).length;
  document.querySelector("[data-chosen]").textContent = chosen;
  all.checked = chosen === boxes.length;
  all.indeterminate = chosen > 0 && !all.checked;
}

document.querySelector(".records")?.addEventListener("change", ({ target }) => {
  if (target === all) for (const box of boxes) box.checked = all.checked;
  countChosen();
});
// Going back, a browser ticks the boxes again after this script has run.
if (all) addEventListener("pageshow", () => setTimeout(countChosen));

document.querySelector("[data-unfolds]")?.addEventListener("click", ({ currentTarget: button }) => {
  const panel = document.getElementById(button.getAttribute("aria-controls"));
  panel.hidden = !panel.hidden;
  button.setAttribute("aria-expanded", !panel.hidden);
});

if (queue) {
  const cases = () => [...queue.querySelectorAll(".case")];
  let place = 0;

  const focusOn = (index) => {
    const last = cases().length - 1;
    (cases()[Math.max(0, Math.min(index, last))] ?? queue.querySelector(".empty")).focus();
  };

  queue.addEventListener("keydown", (event) => {
    const current = event.target.closest(".case");
    if (!current || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toUpperCase();
    const step = { J: 1, K: -1 }[key];
    const button = [...current.querySelectorAll("button")].find((each) => each.getAttribute("aria-keyshortcuts") === key);
    if (step) focusOn(cases().indexOf(current) + step);
    // A key that is held down must not decide a whole queue.
    else if (button && !event.repeat) button.click();
    if (step || button) event.preventDefault();
  });
  queue.addEventListener("submit", ({ target }) => (place = cases().indexOf(target.closest(".case"))), true);
  // Settled, and not just swapped: until then, htmx has not taken over the new forms.
  queue.addEventListener("htmx:afterSettle", () => focusOn(place));
  if (cases().length) cases()[0].focus({ preventScroll: true });
}
