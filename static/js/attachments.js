// Gathers the files for the next message: chosen, photographed, pasted or dropped. They are sent with it.
import { notify } from "./app.js";

const composer = document.querySelector(".composer");
const field = composer.elements.file;

export const chosen = () => [...field.files];

export function choose(files) {
  const list = new DataTransfer();
  for (const file of files) list.items.add(file);
  field.files = list.files;
  composer.querySelector(".chosen").replaceChildren(...files.map(chip));
}

function chip(file, at) {
  const button = document.getElementById("chosen-file").content.firstElementChild.cloneNode(true);
  button.firstElementChild.textContent = file.name;
  button.addEventListener("click", () => choose(chosen().filter((_, other) => other !== at)));
  return button;
}

function add(files) {
  const large = [...files].filter((file) => file.size > field.dataset.largest);
  if (large.length) notify(`${large[0].name}: ${field.dataset.tooLarge}`);
  choose([...chosen(), ...[...files].filter((file) => !large.includes(file))]);
}

composer.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-attaches]")) return;
  add(target.files);
  target.value = "";
});
composer.addEventListener("paste", (event) => {
  const { files, types } = event.clipboardData;
  // Office programs copy a picture of the words along with them.
  if (!files.length || (types.includes("text/html") && types.includes("text/plain"))) return;
  event.preventDefault();
  add(files);
});
document.addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
document.addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  add(event.dataTransfer.files);
});
// A browser may bring them back with the page.
choose(chosen());
