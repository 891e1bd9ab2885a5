// Keeps the sidebar's projects, groups and unread marks in step with the server, while the tab is in view.
const sidebar = document.querySelector(".sidebar");
const FORBIDDEN = 4403;
let isStale = false;
let timer;

function soon() {
  isStale = true;
  timer ??= setTimeout(() => refresh().catch(() => {}), 500);
}

async function refresh() {
  timer = undefined;
  if (document.hidden) return;
  isStale = false;
  let response = await fetch(sidebar.dataset.freshAt);
  // The member has left the project.
  if (response.status === 404) response = await fetch(sidebar.dataset.freshAt.replace(/project=[^&]*&/, ""));
  if (!response.ok || response.redirected) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of [".recent", ".switcher select", ".elsewhere"]) {
    const [shown, html] = [sidebar.querySelector(part), fresh.querySelector(part).innerHTML];
    if (shown.innerHTML !== html) shown.innerHTML = html;
  }
}

function connect(pause = 1000, hasMissed = false) {
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}/chat/sidebar/socket/`);
  socket.onopen = () => hasMissed && soon();
  socket.onmessage = ({ data }) => {
    if (JSON.parse(data).type !== "changed") return;
    pause = 1000;
    soon();
  };
  socket.onclose = ({ code }) => code !== FORBIDDEN && setTimeout(() => connect(Math.min(2 * pause, 30000), true), pause);
}

if (sidebar) {
  document.addEventListener("visibilitychange", () => isStale && soon());
  connect();
}
