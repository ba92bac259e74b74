// Adds, moves and deletes the separators of a table, and saves its columns as a form.

import { act, inTurn, isUndoKey, saved, undo } from "./changes.js";
import { shownPage } from "./check.js";
import { entryOf } from "./doubts.js";
import { columnInputs } from "./fields.js";
import { pictureAddress, pointOf, shape, showPicture, track, zoomable } from "./picture.js";
import { readAsForm } from "./read.js";
import { refreshSeries, seriesOf } from "./series.js";
import { byId, call, counted, element, offer, onState, pageChoice, refresh, say, showView, state } from "./shared.js";

/** In pixels of the picture. A shorter drag is a click. */
const SHORTEST_DRAG = 3;
/** How many values of a column are quoted beside its name. */
const QUOTED = 4;

const view = byId("mend-view");
const svg = byId("mend-picture");
const adders = [byId("add-vertical"), byId("add-horizontal")];
let page;
let block = 0;
/** The separator that is chosen. */
let chosen;
/** For each layout, by its header, what has been typed about its columns. */
const drafts = new Map();
let columns = [];
/** The form that was saved from here, which may be saved again. */
let savedName;

zoomable(svg);

const cornersOf = () => page?.blocks[block]?.corners ?? [];
const pressedAdder = () => adders.find((one) => one.ariaPressed === "true");

function press(adder) {
  for (const one of adders) one.ariaPressed = one === adder;
  svg.classList.toggle("adding", Boolean(adder));
}

const show = inTurn(async (wanted) => {
  if (view.hidden) return;
  offer(byId("mend-page"), state.pages.map((one) => pageChoice(one)));
  if (entryOf(wanted)) byId("mend-page").value = wanted;
  byId("mend-progress").textContent = state.waiting ? `Reading ${counted(state.waiting, "page")}…` : "";
  const number = Number(byId("mend-page").value);
  if (page && page.number === number && page.revision >= entryOf(number).revision) return;
  page = number ? { ...(await call("GET", `pages/${number}`)), number } : undefined;
  const tables = page?.kind === "table" ? page.blocks : [];
  offer(byId("mend-table"), tables.map((_, n) => [String(n + 1), n]));
  byId("mend-table").parentElement.hidden = tables.length < 2;
  byId("no-grid").hidden = tables.length > 0;
  byId("mend-desk").hidden = !tables.length;
  if (!tables.length) return;
  await refreshSeries();
  draw();
});

function draw() {
  block = Number(byId("mend-table").value);
  const corners = cornersOf();
  showPicture(svg, `${pictureAddress(page.number)}?${page.revision}`, page.size);
  corners.forEach((row, index) => svg.append(separator(row, false, index)));
  corners[0].forEach((_, index) => svg.append(separator(corners.map((row) => row[index]), true, index)));
  choose(undefined);
  const count = seriesOf(page.number, block)?.parts.length ?? 1;
  byId("series-size").textContent = counted(count, "table");
  byId("for-series").parentElement.hidden = count < 2;
  listColumns();
}

function separator(corners, is_vertical, index) {
  const points = corners.join(" ");
  const line = shape("g", { class: is_vertical ? "vertical" : "horizontal" }, shape("polyline", { points }), shape("polyline", { points, class: "grip" }));
  line.addEventListener("pointerdown", (event) => {
    if (pressedAdder()) return;
    choose({ line, is_vertical, index });
    const [axis, start] = [is_vertical ? 0 : 1, pointOf(svg, event)];
    let point = start;
    const shift = () => point[axis] - start[axis];
    const moved = (to) => {
      point = to;
      line.setAttribute("transform", is_vertical ? `translate(${shift()} 0)` : `translate(0 ${shift()})`);
    };
    track(svg, moved, (isLifted) => {
      if (isLifted && Math.abs(shift()) >= SHORTEST_DRAG) mend({ action: "move", is_vertical, index, point }, line);
      else line.removeAttribute("transform");
    });
  });
  return line;
}

function choose(own) {
  chosen?.line.classList.remove("chosen");
  chosen = own;
  chosen?.line.classList.add("chosen");
  byId("delete-separator").disabled = !chosen;
}

/** A `line` that was dragged returns to its place if the change is refused. */
async function mend(request, line) {
  const is_for_series = request.is_vertical && byId("for-series").checked;
  say("");
  try {
    await act("POST", `pages/${page.number}/grid`, { ...request, revision: page.revision, block, is_for_series });
  } catch (error) {
    line?.removeAttribute("transform");
    throw error;
  }
}

const deleteChosen = () => chosen && mend({ action: "delete", is_vertical: chosen.is_vertical, index: chosen.index });

function listColumns() {
  const { rows } = page.blocks[block];
  const names = seriesOf(page.number, block)?.names ?? rows[0].map(() => "");
  const key = JSON.stringify(names);
  const isOwn = (name) => name && names.indexOf(name) === names.lastIndexOf(name) && !["file", "page", "doubtful"].includes(name);
  if (!drafts.has(key)) drafts.set(key, names.map((name, x) => ({ name: isOwn(name) ? name : `column_${x + 1}` })));
  columns = drafts.get(key);
  const quote = (x) => rows.map((row) => page.items[row[x]].text).filter(Boolean).slice(-QUOTED).join(", ");
  byId("column-list").replaceChildren(...columns.map((one, x) => columnInputs(one, element("span", { className: "hint quote" }, quote(x) || "empty"))));
}

byId("new-columns").addEventListener("submit", async ({ submitter }) => {
  const name = byId("columns-name").value;
  const { path } = await call("POST", "forms", { name, replaces: name === savedName, fields: [{ name: "table", columns }] });
  savedName = name;
  await refresh();
  if (submitter === byId("save-and-read")) {
    showView("read");
    await readAsForm(name);
  }
  say(`Saved ${path}.`);
});

svg.addEventListener("click", (event) => {
  const adder = pressedAdder();
  if (!adder) return;
  press(undefined);
  mend({ action: "add", is_vertical: adder === adders[0], point: pointOf(svg, event) });
});
for (const adder of adders) adder.addEventListener("click", () => press(adder === pressedAdder() ? undefined : adder));
byId("delete-separator").addEventListener("click", deleteChosen);
byId("mend-page").addEventListener("change", () => show());
byId("mend-table").addEventListener("change", draw);
view.addEventListener("shown", async () => {
  await saved();
  await refresh();
  show(shownPage());
});
onState(() => show());
addEventListener("keydown", (event) => {
  if (view.hidden || event.target.matches("input:not([type=checkbox]), select")) return;
  if (isUndoKey(event)) undo();
  else if (event.key === "Delete" || event.key === "Backspace") deleteChosen();
  else if (event.key === "Escape") press(undefined);
  else return;
  event.preventDefault();
});
