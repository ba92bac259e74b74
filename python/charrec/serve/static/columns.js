// One column from all the pages, sorted by what was read, so that a wrong value stands out among its like.

import { completed, inTurn, isUndoKey, onSaving, remember, saved, send, undo, valueOf } from "./changes.js";
import { openInTurn } from "./check.js";
import { entryOf, expectation, isOpen } from "./doubts.js";
import { columnName, refreshSeries, series } from "./series.js";
import { byId, call, counted, element, offer, onState, refresh, say, shortTitle, showView, state } from "./shared.js";

/** In pixels of the screen. A tile is as wide as the column's usual cell at the height of its picture. */
const TILE = { picture: 52, height: 86, gap: 6, narrowest: 72, widest: 380 };

const view = byId("columns-view");
const board = byId("tiles");
const order = new Intl.Collator("en", { numeric: true });
/** The column that is shown: its key among the choices, its cells in their order, and the first on the screen. */
let column = { cells: [], start: 0 };
let tiles = [];
let across = 1;
let capacity = 1;

const byReading = (a, b) => order.compare(a.text, b.text) || a.confidence - b.confidence;

function offerColumns() {
  const titles = series.map(({ names }) => names.map((_, x) => columnName(names, x)));
  const needsTable = series.length > 1 && new Set(titles.flat()).size < titles.flat().length;
  const choices = titles.flatMap((own, index) => own.map((title, x) => [needsTable ? `table ${index + 1}: ${title}` : title, `${index}/${x}`]));
  offer(byId("column"), choices);
  byId("no-columns").hidden = choices.length > 0;
  byId("column-desk").hidden = !choices.length;
}

async function open(key) {
  await saved();
  const all = key ? await call("GET", `series/${key}`) : [];
  const cells = all.filter((cell) => byId("with-checked").checked || !cell.checked).sort(byReading);
  await show({ key, cells, start: 0 });
}

/** As many tiles as fit without scrolling, so that Enter accepts nothing unseen. */
function measure(cells) {
  const ratios = cells.map(({ box }) => (box[2] - box[0]) / Math.max(1, box[3] - box[1])).sort((a, b) => a - b);
  const width = Math.min(Math.max(TILE.picture * (ratios[ratios.length >> 1] ?? 1), TILE.narrowest), TILE.widest);
  const fitting = (room, size) => Math.max(1, Math.floor((room + TILE.gap) / (size + TILE.gap)));
  across = fitting(board.clientWidth, width);
  capacity = across * fitting(board.clientHeight, TILE.height);
  Object.assign(board.style, { gridTemplateColumns: `repeat(${across}, 1fr)`, gridAutoRows: `${TILE.height}px`, gap: `${TILE.gap}px` });
}

async function fetchCrops(cells) {
  const missing = cells.filter((cell) => !cell.crop);
  if (!missing.length) return;
  const jpegs = await call("POST", "crops", missing.map(({ page, box }) => ({ page, box })));
  missing.forEach((cell, n) => (cell.crop = `data:image/jpeg;base64,${jpegs[n]}`));
}

async function show(next, focused) {
  keepTyping();
  byId("column").value = next.key;
  measure(next.cells);
  const { cells, start } = next;
  const screenful = cells.slice(start, start + capacity);
  await fetchCrops(screenful);
  keepTyping();
  column = next;
  tiles = screenful.map((cell, n) => tileOf(cell, cell.text !== screenful[n - 1]?.text));
  board.dataset.screenful = `${next.key}/${start}`;
  board.replaceChildren(...tiles.map(({ tile }) => tile));
  byId("screenful").textContent = tiles.length
    ? `${start + 1} to ${start + tiles.length} of ${counted(cells.length, "cell")}`
    : "Every cell of this column is checked.";
  ((tiles.find(({ cell }) => cell === focused) ?? tiles[0])?.input ?? byId("accept-all")).focus();
  // If this fails, so will the call that is made once they are needed.
  fetchCrops(cells.slice(start + capacity, start + 2 * capacity)).catch(() => {});
}

const whereIs = (cell) => `${entryOf(cell.page) ? shortTitle(entryOf(cell.page)) : "a removed page"}, row ${cell.row + 1}`;

function tileOf(cell, startsRun) {
  const input = element("input", { value: cell.text, placeholder: "empty", ariaLabel: whereIs(cell), spellcheck: false, autocomplete: "off" });
  const image = element("img", { src: cell.crop, alt: "", height: TILE.picture });
  const tile = element("label", { title: whereIs(cell), className: startsRun ? "first" : "" }, image, input);
  input.name = `${cell.page}/${cell.index}`;
  input.addEventListener("focus", () => input.select());
  input.addEventListener("blur", keepTyping);
  image.addEventListener("dblclick", () => showOnPage(cell));
  return mark({ cell, tile, input });
}

function mark(own) {
  own.tile.classList.toggle("doubtful", isOpen(own.cell));
  own.tile.classList.toggle("checked", own.cell.checked);
  own.input.value = own.cell.text;
  // A text box holds no line break, so its value may differ from the text.
  own.offered = own.input.value;
  return own;
}

function showOnPage({ page, index }) {
  showView("read");
  openInTurn(page, true, index);
}

/** `values` holds one for each cell. It shows at once. */
function change(cells, values) {
  const changes = cells.map(({ page, index, box, ...was }, n) => ({ page, index, box, ...values[n], was: valueOf(was) }));
  send(changes, (isSaved) => isSaved || reopen());
  cells.forEach((cell, n) => Object.assign(cell, values[n]));
  tiles.filter(({ cell }) => cells.includes(cell)).forEach(mark);
}

function check(own) {
  if (!own.length) return;
  const [cells, screen] = [own.map(({ cell }) => cell), column];
  const before = cells.map(valueOf);
  change(cells, own.map(({ cell, input }) => ({ text: completed(cell, input.value), checked: true })));
  remember(async () => {
    showView("columns", false);
    change(cells, before);
    await show(screen, cells[0]);
  });
}

const isTyped = ({ input, offered }) => input.value !== offered;

function keepTyping() {
  check(tiles.filter(isTyped));
}

/** To another screenful, and from the end of a column into the next. */
async function turn(step) {
  const start = step > 0 ? column.start + tiles.length : Math.max(0, column.start - capacity);
  if (step > 0 ? start < column.cells.length : column.start > 0) return show({ ...column, start });
  const next = byId("column").options[byId("column").selectedIndex + step];
  if (next) return open(next.value);
  await saved();
  await refresh();
  say(`That was the ${step > 0 ? "last" : "first"} column. ${expectation()}`);
}

const openInOrder = inTurn(open);
const turnInTurn = inTurn(turn);

/** Only the screenful that was shown when the key was pressed. */
const acceptFor = inTurn(async (seen) => {
  if (seen !== tiles) return;
  keepTyping();
  check(tiles.filter(({ cell }) => !cell.checked));
  await turn(1);
});

const reopen = inTurn(async () => {
  if (view.hidden) return;
  await refreshSeries();
  offerColumns();
  await open(byId("column").value);
});

function onKey(event) {
  if (view.hidden || event.target.matches("select")) return;
  const at = tiles.findIndex(({ input }) => input === event.target);
  const own = tiles[at];
  const isWhole = own && own.input.selectionEnd - own.input.selectionStart === own.input.value.length;
  const step = own && { ArrowUp: -across, ArrowDown: across, ...(isWhole && { ArrowLeft: -1, ArrowRight: 1 }) }[event.key];
  if (step) tiles[at + step]?.input.focus();
  else if (event.key === "PageDown" || event.key === "PageUp") turnInTurn(event.key === "PageDown" ? 1 : -1);
  else if (isUndoKey(event) && !(own && isTyped(own))) undo();
  else if (!own) return;
  else if (event.key === "Escape") mark(own).input.select();
  else if (event.key === "F2") own.input.setSelectionRange(own.input.value.length, own.input.value.length);
  else if (event.key !== "Enter") return;
  else if (event.shiftKey) showOnPage(own.cell);
  else if (isTyped(own)) {
    keepTyping();
    own.input.select();
  } else if (!event.repeat) acceptFor(tiles);
  event.preventDefault();
}

let wasWaiting = false;
onState(() => {
  byId("column-expected").textContent = state.waiting ? "Pages are still being read." : expectation();
  if (wasWaiting && !state.waiting) reopen();
  wasWaiting = state.waiting > 0;
});
onSaving(keepTyping);
view.addEventListener("shown", () => reopen());
for (const id of ["column", "with-checked"]) byId(id).addEventListener("change", () => openInOrder(byId("column").value));
byId("accept-all").addEventListener("click", () => acceptFor(tiles));
byId("earlier").addEventListener("click", () => turnInTurn(-1));
byId("later").addEventListener("click", () => turnInTurn(1));
addEventListener("keydown", onKey);
// A message above the tiles, or a smaller window, must not push some out of sight.
const refit = inTurn(async () => {
  if (view.hidden || !tiles.length) return;
  measure(column.cells);
  const fitting = Math.min(capacity, column.cells.length - column.start);
  if (fitting !== tiles.length) await show(column, tiles.find(({ input }) => input === document.activeElement)?.cell);
});
new ResizeObserver(() => refit()).observe(board);
