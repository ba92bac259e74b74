import "./draw.js";
import "./form.js";
import "./letters.js";
import "./read.js";
import { byId, onState, refresh, say, state } from "./shared.js";

function showView() {
  const name = byId(`${location.hash.slice(1)}-view`) ? location.hash : "#read";
  for (const link of document.querySelectorAll("nav a")) {
    const view = byId(`${link.hash.slice(1)}-view`);
    view.hidden = link.hash !== name;
    link.ariaCurrent = view.hidden ? null : "page";
    if (!view.hidden) view.dispatchEvent(new Event("shown"));
  }
  say("");
}

addEventListener("hashchange", showView);
addEventListener("unhandledrejection", (event) => say(event.reason.message, true));
// Another tab may have changed something meanwhile.
addEventListener("focus", () => refresh());
addEventListener("submit", (event) => event.preventDefault());
onState(() => (byId("folder").textContent = state.folder));
showView();
refresh();
