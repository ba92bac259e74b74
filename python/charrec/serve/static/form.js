// Makes a form file from boxes that are dragged over a reference page, or changes a saved one.

import { isUndoKey } from "./changes.js";
import { columnInputs, constraintInputs, labelled, nameInput } from "./fields.js";
import { onDrag, pictureAddress, rectangle, shape, showPicture, zoomable } from "./picture.js";
import { busy, byId, call, element, fileName, offer, onState, pageChoice, refresh, say, state } from "./shared.js";

/** The height of a box's label, as a share of the picture's width. */
const LABEL = 1 / 55;

const view = byId("form-view");
const svg = byId("form-picture");
const picture = zoomable(svg);
/** As in a form file, each with its name. */
let fields = [];
/** The saved form that is open, and whether its own reference is kept. */
let opened = { name: "", hasReference: false };
/** What there was before each change. Typing is undone in its own box. */
const history = [];
/** The field that takes the next box. */
let redrawn;
let shown;
let rows = [];

/** A page's number, or the name of the form that is open. */
const reference = () => Number(byId("reference").value) || (opened.hasReference ? opened.name : null);

function change(step) {
  history.push(structuredClone({ fields, opened, name: byId("form-name").value }));
  step();
  draw();
}

function undo() {
  if (!history.length) return say("There is nothing to undo.");
  ({ fields, opened, name: byId("form-name").value } = history.pop());
  offerChoices();
  draw();
}

async function showReference() {
  const own = reference();
  if (own === shown || view.hidden) return;
  shown = own;
  const query = new URLSearchParams({ name: own });
  const [record, address] = typeof own === "number" ? [`pages/${own}`, pictureAddress(own)] : [`form?${query}`, `api/form/picture?${query}`];
  if (own === null) svg.replaceChildren();
  else showPicture(svg, address, (await call("GET", record)).size);
  drawBoxes();
}

function draw() {
  redrawn = undefined;
  rows = fields.map(rowOf);
  byId("fields").replaceChildren(...rows.map(({ row }) => row));
  drawBoxes();
}

function drawBoxes() {
  svg.querySelectorAll("g").forEach((one) => one.remove());
  const size = LABEL * svg.viewBox.baseVal.width;
  for (const { field, row, answer } of rows.filter((one) => one.field.box)) {
    const [x, y] = field.box;
    const text = answer.value ? `${field.name}: ${answer.value}` : field.name;
    const outline = rectangle(field.box);
    outline.classList.toggle("chosen", row.contains(document.activeElement));
    outline.addEventListener("click", () => row.querySelector("input").focus());
    svg.append(shape("g", {}, outline, shape("text", { x, y: Math.max(size, y - size / 4), "font-size": size }, text)));
  }
}

const button = (text, onclick) => element("button", { type: "button", onclick }, text);

function rowOf(field) {
  const kind = element("select", {}, new Option("a value"), new Option("a table", "table", false, Boolean(field.columns)));
  kind.addEventListener("change", () => {
    const { name, box } = field;
    change(() => (fields[fields.indexOf(field)] = kind.value === "table" ? { name, box, columns: [{ name: "column_1" }] } : { name, box }));
  });
  const redraw = button("New box", () => {
    redrawn = field;
    say(`Drag the new box of ${field.name}.`);
  });
  const remove = button("Remove", () => change(() => fields.splice(fields.indexOf(field), 1)));
  const answer = element("output");
  const details = field.columns ? columnsOf(field) : constraintInputs(field);
  const head = element("span", { className: "bar" }, nameInput(field), labelled("is", kind), redraw, remove);
  const row = element("fieldset", { className: "bar" }, head, ...details, answer);
  row.addEventListener("input", drawBoxes);
  row.addEventListener("focusin", () => {
    drawBoxes();
    if (field.box) picture.follow(field.box);
  });
  return { field, row, answer };
}

function columnsOf({ columns }) {
  const remove = (x) => button("Remove", () => change(() => columns.splice(x, 1)));
  const add = button("Add a column", () => change(() => columns.push({ name: `column_${columns.length + 1}` })));
  return [...columns.map((column, x) => columnInputs(column, remove(x))), add];
}

onDrag(svg, (box) => {
  const names = fields.map(({ name }) => name);
  const number = [...Array(fields.length + 2).keys()].find((n) => n && !names.includes(`field_${n}`));
  const field = redrawn ?? { name: `field_${number}` };
  change(() => {
    field.box = box;
    if (!fields.includes(field)) fields.push(field);
  });
  say("");
  const input = rows[fields.indexOf(field)].row.querySelector("input");
  input.focus();
  input.select();
});

async function open(name) {
  const form = name ? await call("GET", `form?${new URLSearchParams({ name })}`) : { fields: [] };
  change(() => {
    [fields, opened] = [form.fields, { name, hasReference: Boolean(form.size) }];
    byId("form-name").value = fileName(name).replace(/\.toml$/, "");
  });
  shown = undefined;
  offerChoices(true);
}

function offerChoices(isOwnReference = false) {
  const pages = state.pages.map((page) => pageChoice(page));
  offer(byId("saved-form"), [["a new form", ""], ...state.forms.map((name) => [fileName(name), name])]);
  byId("saved-form").value = opened.name;
  offer(byId("reference"), opened.name ? [[opened.hasReference ? "its own" : "none", ""], ...pages] : pages);
  if (isOwnReference) byId("reference").selectedIndex = 0;
  offer(byId("trial-page"), pages);
  showReference();
}

byId("try-form").addEventListener("click", ({ target }) =>
  busy(target, "Reading…", async () => {
    if (!byId("trial-page").value) throw new Error("Add a page of the form under Read and check.");
    const tried = rows;
    const { values, notes } = await call("POST", `pages/${byId("trial-page").value}/fields`, { reference: reference(), fields });
    values.forEach(({ text, doubtful }, n) => Object.assign(tried[n].answer, { value: text || "empty", className: doubtful ? "doubtful" : "" }));
    drawBoxes();
    say(notes.join("; "), true);
  }),
);

byId("new-form").addEventListener("submit", async () => {
  const name = byId("form-name").value;
  const { path } = await call("POST", "forms", { name, replaces: name === opened.name, reference: reference(), fields });
  opened = { name, hasReference: reference() !== null };
  await refresh();
  say(`Saved ${path}. To use it, choose to read as a form.`);
});

byId("saved-form").addEventListener("change", ({ target }) => open(target.value));
byId("reference").addEventListener("change", showReference);
byId("undo-form").addEventListener("click", undo);
view.addEventListener("shown", showReference);
onState(() => offerChoices());
addEventListener("keydown", (event) => !view.hidden && isUndoKey(event) && !event.target.matches("input") && undo());
