import "./attachments.js";

// The heading is the chosen persona's greeting.
const picker = document.querySelector("select[name=persona]");
picker.addEventListener("change", () => {
  document.querySelector(".home h1").textContent = picker.selectedOptions[0].dataset.greeting;
});
