// One page beside its text, and the way from doubt to doubt through all the pages.

import { onDrag, pictureAddress, rectangle, showPicture } from "./picture.js";
import { byId, call, counted, element, offer, onState, percent, refresh, say, shortTitle, state, warn } from "./shared.js";

const input = byId("text");
let history = [];
const loaded = new Map();
let page;
let shown;
let chosen = -1;
let views = [];
let queue = Promise.resolve();
let saving = Promise.resolve(true);
let unsaved = 0;
/** What was in the text box before any typing that is not yet kept. */
let offered = "";

const isOpen = (item) => item.doubtful && !item.checked;
const isTyping = () => input.value !== offered;
const valueOf = ({ text, checked }) => ({ text, checked });
const entryOf = (number) => state.pages.find((one) => one.number === number);

/** Keeps what is typed, and waits for the server. It is false if a change that was under way failed. */
export async function saved() {
  keepTyping();
  return unsaved ? saving : true;
}

/** Keys can come faster than a page loads, so each step waits for the one before. */
function inTurn(step) {
  return (...values) => {
    queue = queue.then(() => step(...values)).catch((error) => say(error.message, true));
  };
}

function load(number) {
  if (!loaded.has(number)) {
    // Reading again may turn the picture, and the browser keeps an image by its address.
    const image = element("img", { src: `${pictureAddress(number)}?${entryOf(number)?.revision}` });
    const record = saving.then(() => call("GET", `pages/${number}`));
    const whole = record.then((fields) => image.decode().then(() => ({ ...fields, number, image })));
    loaded.set(number, whole);
    whole.catch(() => loaded.delete(number));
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
  keepTyping();
  shown = number;
  input.readOnly = true;
  try {
    page = await load(number);
  } catch (error) {
    shown = page?.number;
    if (page) refresh();
    throw error;
  } finally {
    input.readOnly = false;
  }
  chosen = -1;
  // Only this page and the next stay in memory.
  const next = neighbour(1);
  for (const key of loaded.keys()) if (key !== number && key !== next) loaded.delete(key);
  if (next) load(next);
  draw();
  catchUp();
}

function draw() {
  showPicture(byId("picture"), page.image.src, page.size);
  views = page.items.map((item, index) => {
    const pair = [element("button"), byId("picture").appendChild(rectangle(item.box))];
    const point = (isOver) => pair.forEach((one) => one.classList.toggle("pointed", isOver));
    for (const one of pair) {
      // Else the text box would lose the focus, and the word that was typed would push this one away.
      one.addEventListener("mousedown", (event) => event.preventDefault());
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
  const own = entryOf(page?.number);
  if (own) own.doubts = page.items.filter(isOpen).length;
  const title = (one) => `${one.doubts ? `${one.doubts} ?` : "✓"} ${shortTitle(one)}`;
  offer(byId("pages"), state.pages.map((one) => [title(one), one.number]));
  byId("pages").value = shown;
  const doubts = state.pages.reduce((sum, one) => sum + one.doubts, 0);
  const reading = state.waiting ? `; reading ${counted(state.waiting, "file")}…` : "";
  byId("progress").textContent = `${counted(state.pages.length, "page")}, ${counted(doubts, "doubt")}${reading}`;
}

function choose(index, takesFocus = true) {
  keepTyping();
  const before = chosen;
  const item = page.items[(chosen = index)];
  for (const one of [before, index]) if (views[one]) mark(one);
  const verdict = item && (item.checked ? "checked" : `${isOpen(item) ? "doubtful, " : ""}${percent(item.confidence)}`);
  byId("status").textContent = item ? `${item.name || "Text"} (${verdict})` : "Text";
  input.value = item?.text ?? "";
  offered = input.value;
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
  keepTyping();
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

/** It shows at once, so that typing can go on. The server refuses it unless the item still is as it `was`. */
function change(index, value, was) {
  const own = page;
  const { box } = Object.assign(own.items[index], value);
  const isFirst = !unsaved;
  unsaved += 1;
  saving = saving.then(async (wasSaved) => {
    try {
      await call("PUT", `pages/${own.number}/items/${index}`, { ...value, was, box });
      own.revision += 1;
      return isFirst || wasSaved;
    } catch (error) {
      warn(`${own.origin.name}: “${value.text}” was not saved: ${error.message}`);
      own.revision = -Infinity;
      refresh();
      return false;
    } finally {
      unsaved -= 1;
      catchUp();
    }
  });
  mark(index);
  list();
}

/** Gives the chosen item a text, and counts it as checked. */
function check(text) {
  offered = input.value;
  const [before, after] = [valueOf(page.items[chosen]), { text: text.trim(), checked: true }];
  if (before.checked && before.text === after.text) return;
  history.push({ number: page.number, index: chosen, before, after });
  change(chosen, after, before);
}

function keepTyping() {
  if (page?.items[chosen] && isTyping()) check(input.value);
}

function dropTyping() {
  input.value = offered;
  input.select();
  catchUp();
}

/** A text is only for the item that was shown when it was given, which a step before it may replace. */
const acceptFor = inTurn(async (item, text) => {
  if (item !== page?.items[chosen]) return;
  if (item) check(text);
  await toDoubt(1);
});

const accept = (text) => acceptFor(page?.items[chosen], text);

const undo = inTurn(async () => {
  keepTyping();
  history = history.filter((one) => entryOf(one.number));
  if (!history.length) return;
  const { number, index, before, after } = history.pop();
  if (number !== shown) await show(number);
  change(index, before, after);
  say("");
  choose(index);
});

const move = inTurn(toDoubt);

const firstToCheck = () => inOrder().find((n) => isOpen(page.items[n])) ?? inOrder()[0] ?? -1;

async function open(number, takesFocus) {
  await show(number);
  choose(firstToCheck(), takesFocus);
}

const openInTurn = inTurn(open);

/** Follows what has changed on the server: by another tab, by reading again, or against this tab's guess. */
const catchUp = inTurn(async () => {
  const isBusy = () => unsaved || (page && isTyping());
  if (isBusy()) return;
  if (!entryOf(page?.number)) {
    page = shown = undefined;
    for (const id of ["picture", "result", "notes"]) byId(id).replaceChildren();
    if (state.pages.length) await open(state.pages[0].number, true);
    return;
  }
  if (entryOf(page.number).revision <= page.revision) return;
  loaded.delete(page.number);
  const fresh = await load(page.number);
  if (isBusy() || fresh.revision < page.revision) return loaded.set(page.number, Promise.resolve(page));
  const isSameItem = chosen >= 0 && String(fresh.items[chosen]?.box) === String(page.items[chosen].box);
  page = fresh;
  draw();
  choose(isSameItem ? chosen : firstToCheck(), document.activeElement === input);
});

const remove = inTurn(async () => {
  if (!page) return;
  await saved();
  if (page.items.some((item) => item.checked) && !confirm("Remove this page, and your corrections on it?")) return;
  await call("DELETE", `pages/${page.number}`, { revision: Math.max(page.revision, -1) }).finally(refresh);
});

onDrag(
  byId("picture"),
  inTurn(async (box) => {
    if (page.kind !== "lines") return;
    await saved();
    Object.assign(page, await call("POST", `pages/${page.number}/items`, { box }));
    const index = page.items.length - 1;
    history.push({ number: page.number, index, before: { text: "", checked: true }, after: valueOf(page.items[index]) });
    draw();
    choose(index);
  }),
);

onState(list);
onState(catchUp);
byId("pages").addEventListener("change", ({ target }) => {
  shown = Number(target.value);
  openInTurn(shown, false);
});
byId("editor").addEventListener("submit", () => input.readOnly || accept(input.value));
input.addEventListener("blur", keepTyping);
addEventListener("beforeunload", (event) => {
  keepTyping();
  if (unsaved) event.preventDefault();
});
byId("next").addEventListener("click", () => move(1));
byId("remove").addEventListener("click", () => remove());
byId("undo").addEventListener("click", () => undo());
addEventListener("keydown", (event) => {
  const isElsewhere = event.target !== input && event.target.matches("input, select");
  if (byId("read-view").hidden || !page || isElsewhere) return;
  const alternative = event.altKey && page.items[chosen]?.alternatives[event.code.replace("Digit", "") - 1];
  if (event.key === "ArrowDown" || event.key === "ArrowUp") move(event.key === "ArrowDown" ? 1 : -1);
  else if (event.key === "z" && (event.ctrlKey || event.metaKey) && !isTyping()) undo();
  else if (event.key === "Escape") dropTyping();
  else if (alternative) accept(alternative);
  else return;
  event.preventDefault();
});
