// Uploads the chosen files in pieces, so that the server never holds a large one in memory.
import { EXPLAINED, notify, words } from "./app.js";

const PIECE = 8 * 1024 * 1024;
const TRIES = 3;
const form = document.getElementById("upload");
const chooser = form.querySelector("[type=file]");
const progress = form.querySelector("progress");

class Refusal extends Error {}

async function post(url, fields = {}) {
  const body = new FormData(form);
  for (const [name, value] of Object.entries(fields)) body.set(name, value);
  const response = await fetch(url, { method: "POST", body, headers: { "HX-Request": "true" } });
  if (!response.ok) throw new Refusal(EXPLAINED.includes(response.status) ? await response.text() : words.failed);
  return response;
}

async function sendPiece(url, file, offset) {
  const piece = new File([file.slice(offset, offset + PIECE)], file.name);
  for (let attempt = 1; ; attempt++) {
    try {
      return await post(url, { offset, file: piece });
    } catch (error) {
      // Sent twice, a first piece would begin a second file.
      if (error instanceof Refusal || !offset || attempt === TRIES) throw error;
      await new Promise((resolve) => setTimeout(resolve, 2000 * attempt));
    }
  }
}

function setSending(sending) {
  chooser.parentElement.hidden = sending;
  form.querySelector("[data-sending]").hidden = !sending;
}

chooser.addEventListener("change", async () => {
  const files = [...chooser.files];
  if (!files.length) return;
  Object.assign(progress, { max: files.reduce((sum, file) => sum + file.size, 1), value: 0 });
  setSending(true);
  let urls;
  try {
    urls = await (await post(form.action)).json();
    for (const file of files) {
      for (let offset = 0; !offset || offset < file.size; offset += PIECE) {
        await sendPiece(urls.upload, file, offset);
        progress.value += Math.min(PIECE, file.size - offset);
      }
    }
    await post(urls.read);
    location.assign(urls.page);
  } catch (error) {
    notify(error instanceof Refusal ? error.message : words.offline);
    if (urls) post(urls.cancel).catch(() => {});
  }
  chooser.value = "";
  setSending(false);
});
