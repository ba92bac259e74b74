// One page beside its text, and the way from doubt to doubt through all the pages.

import { onDrag, pictureAddress, rectangle, showPicture } from "./picture.js";
import { byId, call, counted, element, offer, onState, percent, refresh, say, shortTitle, state } from "./shared.js";

const input = byId("text");
let history = [];
const loaded = new Map();
let page;
let shown;
let chosen = -1;
let views = [];
let version = 0;
let queue = Promise.resolve();
let saving = Promise.resolve();
let unsaved = 0;

const isOpen = (item) => item.doubtful && !item.checked;
export const shownPage = () => shown;
export const saved = () => saving;

/** Keys can come faster than a page loads, so each step waits for the one before. */
function inTurn(step) {
  return (...values) => {
    const done = queue.then(() => step(...values));
    queue = done.catch(() => {});
    return done;
  };
}

function load(number) {
  if (!loaded.has(number)) {
    const image = element("img", { src: `${pictureAddress(number)}?${version}` });
    const parts = Promise.all([saving.then(() => call("GET", `pages/${number}`)), image.decode()]);
    loaded.set(number, parts.then(([record]) => ({ ...record, number, image })));
    parts.catch(() => loaded.delete(number));
  }
  return loaded.get(number);
}

/** The next page with doubts, going round, in a direction of 1 or -1. */
function neighbour(step) {
  const at = state.pages.findIndex((one) => one.number === shown);
  const others = [...state.pages.slice(at + 1), ...state.pages.slice(0, at)];
  return (step > 0 ? others : others.reverse()).find((one) => one.doubts)?.number;
}

async function show(number) {
  shown = number;
  input.readOnly = true;
  page = await load(number).finally(() => (input.readOnly = false));
  chosen = -1;
  // Only this page and the next stay in memory.
  const next = neighbour(1);
  for (const key of loaded.keys()) if (key !== number && key !== next) loaded.delete(key);
  if (next) load(next);
  draw();
}

function draw() {
  showPicture(byId("picture"), page.image.src, page.size);
  views = page.items.map((item, index) => {
    const pair = [element("button"), byId("picture").appendChild(rectangle(item.box))];
    const point = (isOver) => pair.forEach((one) => one.classList.toggle("pointed", isOver));
    for (const one of pair) {
      one.addEventListener("click", () => choose(index));
      one.addEventListener("pointerenter", () => point(true));
      one.addEventListener("pointerleave", () => point(false));
    }
    return pair;
  });
  page.items.forEach((_, index) => mark(index));
  byId("result").replaceChildren(...groups(inOrder(), "block").map(block));
  byId("notes").replaceChildren(...page.notes.map((note) => element("li", {}, note)));
  byId("drag-hint").hidden = page.kind !== "lines";
  list();
}

function inOrder() {
  const left = (item) => (page.kind === "lines" ? item.box[0] : 0);
  return [...page.items.keys()].sort((m, n) => {
    const [a, b] = [page.items[m], page.items[n]];
    return a.block - b.block || a.row - b.row || left(a) - left(b);
  });
}

const groups = (indices, key) => [...Map.groupBy(indices, (n) => page.items[n][key]).values()];

function block(indices) {
  const rows = groups(indices, "row");
  if (page.kind === "lines") {
    return element("div", {}, ...rows.map((row) => element("p", {}, ...row.map((n) => views[n][0]))));
  }
  const name = (row) => (page.kind === "form" ? [element("th", {}, page.items[row[0]].name)] : []);
  const cells = (row) => row.map((n) => element("td", {}, views[n][0]));
  return element("table", {}, ...rows.map((row) => element("tr", {}, ...name(row), ...cells(row))));
}

function mark(index) {
  const item = page.items[index];
  views[index][0].textContent = item.text;
  views[index][0].ariaLabel = `${item.text || "empty"}${isOpen(item) ? ", doubtful" : ""}`;
  for (const one of views[index]) {
    one.classList.toggle("doubtful", isOpen(item));
    one.classList.toggle("checked", item.checked);
    one.classList.toggle("chosen", index === chosen);
  }
}

function list() {
  const own = state.pages.find((one) => one.number === page?.number);
  if (own) own.doubts = page.items.filter(isOpen).length;
  const title = (one) => `${one.doubts ? `${one.doubts} ?` : "✓"} ${shortTitle(one)}`;
  offer(byId("pages"), state.pages.map((one) => [title(one), one.number]));
  byId("pages").value = shown;
  const doubts = state.pages.reduce((sum, one) => sum + one.doubts, 0);
  const reading = state.waiting ? `; reading ${counted(state.waiting, "file")}…` : "";
  byId("progress").textContent = `${counted(state.pages.length, "page")}, ${counted(doubts, "doubt")}${reading}`;
}

function choose(index, takesFocus = true) {
  const before = chosen;
  const item = page.items[(chosen = index)];
  for (const one of [before, index]) if (views[one]) mark(one);
  const verdict = item && (item.checked ? "checked" : `${isOpen(item) ? "doubtful, " : ""}${percent(item.confidence)}`);
  byId("status").textContent = item ? `${item.name || "Text"} (${verdict})` : "Text";
  input.value = item?.text ?? "";
  const option = (text, n) =>
    element("button", { type: "button", onclick: () => accept(text) }, text, element("kbd", {}, `Alt+${n + 1}`));
  byId("alternatives").replaceChildren(...(item?.alternatives ?? []).map(option));
  enlarge(item?.box);
  if (takesFocus) {
    views[index]?.[0].scrollIntoView({ block: "nearest" });
    input.focus({ preventScroll: true });
    input.select();
  }
}

function enlarge(box) {
  const { width, height } = byId("crop");
  const context = byId("crop").getContext("2d");
  context.reset();
  if (!box) return;
  const [left, top, right, bottom] = box;
  const margin = Math.max(0.4 * (bottom - top), 6);
  const zoom = Math.min(width / (right - left + 2 * margin), height / (bottom - top + 2 * margin));
  context.setTransform(zoom, 0, 0, zoom, (width - zoom * (left + right)) / 2, (height - zoom * (top + bottom)) / 2);
  context.drawImage(page.image, 0, 0);
  Object.assign(context, { strokeStyle: "#0b6fb8", lineWidth: 2 / zoom });
  context.strokeRect(left - margin / 2, top - margin / 2, right - left + margin, bottom - top + margin);
}

async function toDoubt(step) {
  if (!page) return;
  const doubtsAfter = (index) => {
    const order = step > 0 ? inOrder() : inOrder().reverse();
    return order.slice(order.indexOf(index) + 1).filter((n) => isOpen(page.items[n]));
  };
  if (doubtsAfter(chosen).length) return choose(doubtsAfter(chosen)[0]);
  if (neighbour(step)) await show(neighbour(step));
  const [first] = doubtsAfter(-1);
  say(first === undefined ? "Nothing doubtful is left." : "");
  choose(first ?? chosen);
}

/** It shows at once, so that typing can go on. If it cannot be saved, the page is loaded afresh. */
function change(index, { text, checked }) {
  const { box } = Object.assign(page.items[index], { text, checked });
  const path = `pages/${page.number}/items/${index}`;
  unsaved += 1;
  saving = saving
    .then(() => call("PUT", path, { text, checked, box }))
    .catch((error) => {
      say(`${text} was not saved: ${error.message}`, true);
      reloadPage();
    })
    .finally(() => (unsaved -= 1));
  mark(index);
  list();
}

const accept = inTurn(async (text) => {
  if (chosen >= 0) {
    history.push({ number: page.number, index: chosen, ...page.items[chosen] });
    change(chosen, { text: text.trim(), checked: true });
  }
  await toDoubt(1);
});

const undo = inTurn(async () => {
  const before = history.pop();
  if (!before) return;
  if (before.number !== shown) await show(before.number);
  change(before.index, before);
  say("");
  choose(before.index);
});

const move = inTurn(toDoubt);

const open = inTurn(async (number, takesFocus) => {
  await show(number);
  choose(inOrder().find((n) => isOpen(page.items[n])) ?? inOrder()[0] ?? -1, takesFocus);
});

export function openPage(number, takesFocus = true) {
  shown = number;
  return open(number, takesFocus);
}

export function reloadPage() {
  version += 1;
  loaded.clear();
  if (shown) open(shown, true);
}

const remove = inTurn(async () => {
  if (!page) return;
  const { number, items } = page;
  if (items.some((item) => item.checked) && !confirm("Remove this page, and your corrections on it?")) return;
  await saving;
  await call("DELETE", `pages/${number}`);
  history = history.filter((one) => one.number !== number);
  page = shown = undefined;
  // A later page may get its number.
  version += 1;
  loaded.clear();
  await refresh();
});

onDrag(
  byId("picture"),
  inTurn(async (box) => {
    if (page.kind !== "lines") return;
    const index = page.items.push(await call("POST", `pages/${page.number}/items`, { box })) - 1;
    history.push({ number: page.number, index, text: "", checked: true });
    draw();
    choose(index);
  }),
);

onState(list);
byId("pages").addEventListener("change", ({ target }) => openPage(Number(target.value), false));
byId("editor").addEventListener("submit", () => input.readOnly || accept(input.value));
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
for (const link of document.querySelectorAll(".links a")) {
  link.addEventListener("click", async (event) => {
    event.preventDefault();
    await saving;
    location.assign(link.href);
  });
}
byId("next").addEventListener("click", () => move(1));
byId("remove").addEventListener("click", () => remove());
byId("undo").addEventListener("click", () => undo());
addEventListener("keydown", (event) => {
  const isElsewhere = event.target !== input && event.target.matches("input, select");
  if (byId("read-view").hidden || !page || isElsewhere) return;
  const isUntouched = input.value === (page.items[chosen]?.text ?? "");
  const alternative = event.altKey && page.items[chosen]?.alternatives[event.code.replace("Digit", "") - 1];
  if (event.key === "ArrowDown" || event.key === "ArrowUp") move(event.key === "ArrowDown" ? 1 : -1);
  else if (event.key === "z" && (event.ctrlKey || event.metaKey) && isUntouched) undo();
  else if (alternative) accept(alternative);
  else return;
  event.preventDefault();
});
