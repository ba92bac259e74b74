// One page beside its text, and the way from doubt to doubt through all the pages.

import { act, afterSaving, completed, inTurn, isUndoKey, onSaving, remember, saved, send, undo, unsaved, valueOf } from "./changes.js";
import { doubtAfter, entryOf, expectation, isOpen, recount, total } from "./doubts.js";
import { onDrag, pictureAddress, rectangle, showPicture, zoomable } from "./picture.js";
import { onSeries } from "./series.js";
import { byId, call, counted, element, offer, onState, pageChoice, percent, refresh, say, showView, state } from "./shared.js";
import { cellIn, laidOut, nameColumns, placeOf, rowsOf, titleOf } from "./sheet.js";

/** The worst doubts lie on any page, so a few stay in memory. */
const MOST_LOADED = 4;
const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

const input = byId("text");
const picture = zoomable(byId("picture"));
const loaded = new Map();
let page;
let shown;
let chosen = -1;
let views = [];
/** What was in the text box before any typing that is not yet kept. */
let offered = "";

const isTyping = () => input.value !== offered;

export const shownPage = () => shown;

function load(number) {
  const fetched = () => {
    // Reading again may turn the picture, and the browser keeps an image by its address.
    const image = element("img", { src: `${pictureAddress(number)}?${entryOf(number)?.revision}` });
    const record = afterSaving(() => call("GET", `pages/${number}`));
    const whole = record.then((fields) => image.decode().then(() => ({ ...fields, number, image })));
    whole.catch(() => loaded.delete(number));
    return whole;
  };
  const whole = loaded.get(number) ?? fetched();
  loaded.delete(number);
  loaded.set(number, whole);
  for (const key of [...loaded.keys()].slice(0, -MOST_LOADED)) if (key !== shown) loaded.delete(key);
  return whole;
}

const isBehind = (own) => entryOf(own.number)?.revision > own.revision;

async function show(number) {
  keepTyping();
  shown = number;
  input.readOnly = true;
  try {
    if (isBehind(await load(number))) loaded.delete(number);
    page = await load(number);
  } catch (error) {
    shown = page?.number;
    if (page) refresh();
    throw error;
  } finally {
    input.readOnly = false;
  }
  chosen = -1;
  draw();
}

function draw() {
  showPicture(byId("picture"), page.image.src, page.size);
  views = page.items.map((item, index) => {
    const pair = [element("button", { tabIndex: page.kind === "lines" ? 0 : -1 }), rectangle(item.box)];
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
  byId("picture").append(...views.map(([, box]) => box));
  byId("result").replaceChildren(...laidOut(page, views.map(([button]) => button)));
  nameColumns(page, byId("result"));
  byId("notes").replaceChildren(...page.notes.map((note) => element("li", {}, note)));
  byId("desk").dataset.kind = page.kind;
  const heights = page.items.map(({ box }) => box[3] - box[1]).sort((a, b) => a - b);
  picture.suit(heights[heights.length >> 1]);
  list();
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
  if (page && (unsaved || !isBehind(page))) recount(page);
  const choice = (one) => pageChoice(one, one.doubts.length ? `${one.doubts.length} ? ` : "✓ ");
  offer(byId("pages"), state.pages.map(choice));
  byId("pages").value = shown;
  const doubts = total((one) => one.doubts.length);
  const reading = state.waiting ? `; reading ${counted(state.waiting, "file")}…` : "";
  byId("progress").textContent = `${counted(state.pages.length, "page")}, ${counted(doubts, "doubt")}${reading}`;
  byId("expected").textContent = state.pages.length ? expectation() : "";
}

function nameChosen() {
  const item = page.items[chosen];
  const verdict = item && (item.checked ? "checked" : `${isOpen(item) ? "doubtful, " : ""}${percent(item.confidence)}`);
  byId("status").textContent = item ? `${titleOf(page, chosen)} (${verdict})` : "Text";
}

function choose(index, takesFocus = true) {
  keepTyping();
  const before = chosen;
  const item = page.items[(chosen = index)];
  for (const one of [before, index]) if (views[one]) mark(one);
  nameChosen();
  input.value = item?.text ?? "";
  offered = input.value;
  const option = (text, n) =>
    element("button", { type: "button", onclick: () => accept(text) }, text || "empty", element("kbd", {}, `Alt+${n + 1}`));
  byId("alternatives").replaceChildren(...(item?.alternatives ?? []).map(option));
  enlarge(item?.box);
  if (item) picture.follow(item.box);
  views[index]?.[0].scrollIntoView({ block: "nearest", inline: "nearest", container: "nearest" });
  if (takesFocus) {
    input.focus({ preventScroll: true });
    input.select();
  }
  const next = doubtAfter(chosenDoubt());
  if (next) load(next.number);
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
  const gap = page.kind === "lines" ? margin / 2 : 0;
  context.strokeRect(left - gap, top - gap, right - left + 2 * gap, bottom - top + 2 * gap);
}

/** Where the chosen item stands among the doubts, if it was read as one. */
function chosenDoubt() {
  const item = page.items[chosen];
  return item?.doubtful ? { number: page.number, index: chosen, confidence: item.confidence } : undefined;
}

async function toDoubt(step) {
  if (!page) return;
  keepTyping();
  const from = chosenDoubt();
  for (let doubt; (doubt = doubtAfter(from, step)); recount(page)) {
    if (doubt.number !== page.number) await show(doubt.number);
    // The state may have been older than the page.
    if (page.items[doubt.index] && isOpen(page.items[doubt.index])) {
      say("");
      return choose(doubt.index);
    }
  }
  const advice = page.kind !== "lines" && total((one) => one.unchecked) ? " By column shows them among their like." : "";
  say(`${state.waiting ? "No doubts so far" : "No doubts are left"}. ${expectation()}${advice}`);
  choose(chosen < 0 ? firstToCheck() : chosen);
}

/** Beyond the first or the last row lies the neighbouring page. */
const toCell = inTurn(async (down, across) => {
  const rows = rowsOf(page);
  const y = rows.findIndex((row) => row.includes(chosen));
  const x = (placeOf(page, chosen)?.x ?? 0) + across;
  if (rows[y + down]) return choose(cellIn(rows[y + down], x));
  const neighbour = down && state.pages[state.pages.indexOf(entryOf(page.number)) + down];
  if (!neighbour) return choose(chosen);
  await show(neighbour.number);
  choose(cellIn(rowsOf(page).at(down > 0 ? 0 : -1) ?? [-1], x));
});

/** It shows at once, so that typing can go on. */
function change(index, box, value, was) {
  const own = page;
  const isThere = String(own.items[index]?.box) === String(box);
  send([{ page: own.number, index, box, ...value, was }], (isSaved) => (own.revision = isSaved ? own.revision + 1 : -Infinity));
  if (!isThere) return;
  Object.assign(own.items[index], value);
  mark(index);
  list();
}

function rememberChange(index, before) {
  const [{ number }, { box }, after] = [page, page.items[index], valueOf(page.items[index])];
  remember(async () => {
    showView("read");
    if (number !== shown || isBehind(page)) await show(number);
    change(index, box, before, after);
    choose(index);
  });
}

/** Gives the chosen item a text, and counts it as checked. */
function check(text) {
  offered = input.value;
  const [before, after] = [valueOf(page.items[chosen]), { text: completed(page.items[chosen], text), checked: true }];
  if (before.checked && before.text === after.text) return;
  change(chosen, page.items[chosen].box, after, before);
  rememberChange(chosen, before);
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

const move = inTurn(toDoubt);

/** The worst doubt of the page, or else its first item. */
function firstToCheck() {
  const order = rowsOf(page).flat();
  const doubts = order.filter((n) => isOpen(page.items[n]));
  return doubts.sort((m, n) => page.items[m].confidence - page.items[n].confidence)[0] ?? order[0] ?? -1;
}

async function open(number, takesFocus, index) {
  await show(number);
  choose(index ?? firstToCheck(), takesFocus);
}

export const openInTurn = inTurn(open);

/** Follows what has changed on the server: by another tab or view, by reading again, or against this tab's guess. */
const catchUp = inTurn(async () => {
  const isBusy = () => unsaved || (page && isTyping());
  if (isBusy() || byId("read-view").hidden) return;
  if (!entryOf(page?.number)) {
    page = shown = undefined;
    for (const id of ["picture", "result", "notes"]) byId(id).replaceChildren();
    if (state.pages.length) await open((doubtAfter() ?? state.pages[0]).number, true);
    return;
  }
  if (!isBehind(page)) return;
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
  await act("DELETE", `pages/${page.number}`, { revision: Math.max(page.revision, -1) });
});

onDrag(
  byId("picture"),
  inTurn(async (box) => {
    if (page.kind !== "lines") return;
    await saved();
    Object.assign(page, await call("POST", `pages/${page.number}/items`, { box }));
    const index = page.items.length - 1;
    rememberChange(index, { text: "", checked: true });
    draw();
    choose(index);
  }),
);

/** An arrow to the side moves the caret, until that is at the end of the text. */
function leavesText(across) {
  const { selectionStart: start, selectionEnd: end, value } = input;
  const isWhole = start === 0 && end === value.length;
  return isWhole || (start === end && end === (across > 0 ? value.length : 0));
}

function onKey(event) {
  const isElsewhere = event.target !== input && event.target.matches("input, select");
  if (byId("read-view").hidden || !page || isElsewhere) return;
  const alternative = event.altKey ? page.items[chosen]?.alternatives[event.code.replace("Digit", "") - 1] : undefined;
  const [down, across] = (!event.shiftKey && !event.altKey && STEPS[event.key]) || [0, 0];
  if (event.key === "PageDown" || event.key === "PageUp") move(event.key === "PageDown" ? 1 : -1);
  else if (down && page.kind === "lines") move(down);
  else if (page.kind !== "lines" && (down || (across && leavesText(across)))) toCell(down, across);
  else if (event.key === "F2") input.setSelectionRange(input.value.length, input.value.length);
  else if (isUndoKey(event) && !isTyping()) undo();
  else if (event.key === "Escape") dropTyping();
  else if (alternative !== undefined) accept(alternative);
  else return;
  event.preventDefault();
}

onSaving(keepTyping);
onState(list);
onState(catchUp);
onSeries(() => {
  if (!page) return;
  nameColumns(page, byId("result"));
  nameChosen();
});
byId("read-view").addEventListener("shown", () => {
  catchUp();
  input.focus({ preventScroll: true });
});
byId("pages").addEventListener("change", ({ target }) => {
  shown = Number(target.value);
  openInTurn(shown, false);
});
byId("editor").addEventListener("submit", () => input.readOnly || accept(input.value));
input.addEventListener("blur", keepTyping);
byId("next").addEventListener("click", () => move(1));
byId("remove").addEventListener("click", () => remove());
addEventListener("keydown", onKey);
