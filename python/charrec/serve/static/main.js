import "./columns.js";
import "./draw.js";
import "./form.js";
import "./letters.js";
import "./mend.js";
import "./read.js";
import { byId, onState, refresh, say, showView, state } from "./shared.js";

const showNamedView = () => showView(location.hash.slice(1));

addEventListener("hashchange", showNamedView);
addEventListener("unhandledrejection", (event) => say(event.reason.message, true));
// Another tab may have changed something meanwhile.
addEventListener("focus", () => refresh());
addEventListener("submit", (event) => event.preventDefault());
onState(() => (byId("folder").textContent = state.folder));
showNamedView();
refresh();
