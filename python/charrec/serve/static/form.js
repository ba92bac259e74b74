// Makes a form file from boxes that are dragged over a reference page, or changes a saved one.

import { isUndoKey } from "./changes.js";
import { bound, columnInputs, constraintInputs, labelled, nameInput } from "./fields.js";
import { onDrag, pictureAddress, rectangle, shape, showPicture, zoomable } from "./picture.js";
import { suggestForm } from "./read.js";
import { busy, byId, call, element, fileName, offer, onState, pageChoice, refresh, say, state } from "./shared.js";

/** The height of a box's label, as a share of the picture's width. */
const LABEL = 1 / 55;

const view = byId("form-view");
const svg = byId("form-picture");
const picture = zoomable(svg);
/** As in a form file, each with its name. Choices are a list, each with a name and a box. */
let fields = [];
/** For each page of the form: the number of a page of the batch, or a page of the open form's own reference. */
let references = [];
/** The saved form that is open, and the size of each page of its reference. */
let opened = { name: "", sizes: [] };
/** The page of the form that is shown, from 0. */
let page = 0;
/** What there was before each change. Typing is undone in its own box. */
const history = [];
/** What is done with the next box, if it is not a new field. */
let takeBox;
/** The fields as they were last opened or saved. */
let kept = "[]";
let shown;
let rows = [];

/** What a field of each kind starts as, from the box that it has. */
const KINDS = {
  "a value": (box) => ({ box }),
  "a tick box": (box) => ({ box, tick: true }),
  choices: (box) => ({ choices: box ? [{ name: "choice_1", box }] : [] }),
  "a table": (box) => ({ box, columns: [{ name: "column_1" }] }),
};
const kindOf = (field) => (field.columns ? "a table" : field.choices ? "choices" : field.tick ? "a tick box" : "a value");
const pageOf = (field) => field.page ?? 0;

/** Such as field_3: the first that none of them has. */
function freeName(stem, others) {
  const names = [...Array(others.length + 1).keys()].map((n) => `${stem}_${n + 1}`);
  return names.find((one) => !others.some(({ name }) => name === one));
}

function change(step) {
  history.push(structuredClone({ fields, references, opened, page, name: byId("form-name").value }));
  step();
  draw();
}

function undo() {
  if (!history.length) return say("There is nothing to undo.");
  ({ fields, references, opened, page, name: byId("form-name").value } = history.pop());
  draw();
}

async function showReference() {
  const own = references[page];
  const key = JSON.stringify(own ?? null);
  if (key === shown || view.hidden) return;
  shown = key;
  if (own === undefined) svg.replaceChildren();
  else if (own.form) showPicture(svg, `api/form/picture?${new URLSearchParams(own)}`, opened.sizes[own.page]);
  else {
    const { size } = await call("GET", `pages/${own}`);
    if (key === shown) showPicture(svg, pictureAddress(own), size);
  }
  drawBoxes();
}

function draw() {
  takeBox = undefined;
  rows = fields.filter((field) => pageOf(field) === page).map(rowOf);
  byId("fields").replaceChildren(...rows.map(({ row }) => row));
  offerChoices();
  drawBoxes();
}

function drawBoxes() {
  svg.querySelectorAll("g").forEach((one) => one.remove());
  const size = LABEL * svg.viewBox.baseVal.width;
  for (const { field, row, answer } of rows) {
    const title = answer.value ? `${field.name}: ${answer.value}` : field.name;
    for (const { name, box } of field.choices ?? (field.box ? [{ name: title, box: field.box }] : [])) {
      const outline = rectangle(box);
      outline.classList.toggle("chosen", row.contains(document.activeElement));
      outline.addEventListener("click", () => row.querySelector("input").focus());
      svg.append(shape("g", {}, outline, shape("text", { x: box[0], y: Math.max(size, box[1] - size / 4), "font-size": size }, name)));
    }
  }
}

const button = (text, onclick) => element("button", { type: "button", onclick }, text);

/** `take` is given the next box that is dragged, and returns the field or the choice that has it. */
const boxButton = (text, request, take) =>
  button(text, () => {
    takeBox = take;
    say(request());
  });

const newBoxButton = (owner) => boxButton("New box", () => `Drag the new box of ${owner.name}.`, (box) => Object.assign(owner, { box }));

function nameOf(owner) {
  const label = nameInput(owner);
  label.control.owner = owner;
  return label;
}

function rowOf(field) {
  const kind = element("select", {}, ...Object.keys(KINDS).map((name) => new Option(name, name, false, name === kindOf(field))));
  kind.addEventListener("change", () => {
    const box = field.box ?? field.choices?.[0]?.box;
    change(() => (fields[fields.indexOf(field)] = { name: field.name, page, ...KINDS[kind.value](box) }));
  });
  const remove = button("Remove", () => change(() => fields.splice(fields.indexOf(field), 1)));
  const answer = element("output");
  const details = field.columns ? columnsOf(field) : field.choices ? choicesOf(field) : field.tick ? [] : constraintInputs(field);
  const head = element("span", { className: "bar" }, nameOf(field), labelled("is", kind), field.choices ? "" : newBoxButton(field), remove);
  const row = element("fieldset", { className: "bar" }, head, ...details, answer);
  row.addEventListener("input", drawBoxes);
  row.addEventListener("focusin", ({ target }) => {
    drawBoxes();
    const box = target.owner?.box ?? field.box ?? field.choices?.[0]?.box;
    if (box) picture.follow(box);
  });
  return { field, row, answer };
}

function columnsOf({ columns }) {
  const remove = (x) => button("Remove", () => change(() => columns.splice(x, 1)));
  const add = button("Add a column", () => change(() => columns.push({ name: freeName("column", columns) })));
  return [...columns.map((column, x) => columnInputs(column, remove(x))), add];
}

function choicesOf(field) {
  const { choices } = field;
  const remove = (n) => button("Remove", () => change(() => choices.splice(n, 1)));
  const listed = choices.map((choice, n) => element("fieldset", { className: "bar" }, nameOf(choice), newBoxButton(choice), remove(n)));
  const added = (box) => choices[choices.push({ name: freeName("choice", choices), box }) - 1];
  const several = bound({ type: "checkbox", checked: Boolean(field.several) }, ({ checked }) => (field.several = checked));
  const add = boxButton("Add a choice", () => "Drag a box closely around its square or ring.", added);
  return [...listed, add, element("label", {}, several, " Several may be marked")];
}

const addField = (box) => fields[fields.push({ name: freeName("field", fields), page, box }) - 1];

onDrag(svg, (box) => {
  let owner;
  change(() => (owner = (takeBox ?? addField)(box)));
  say("");
  const input = [...byId("fields").querySelectorAll("input")].find((one) => one.owner === owner);
  input.focus();
  input.select();
});

/** From now on its references are its own. */
function takeSaved(name, sizes) {
  opened = { name, sizes };
  references = sizes.map((_, n) => ({ form: name, page: n }));
  shown = undefined;
}

async function open(name) {
  const form = name ? await call("GET", `form?${new URLSearchParams({ name })}`) : { fields: [], sizes: [] };
  change(() => {
    [fields, page] = [form.fields, 0];
    kept = JSON.stringify(fields);
    takeSaved(name, form.sizes);
    byId("form-name").value = fileName(name).replace(/\.toml$/, "");
  });
}

function addPage() {
  const unused = state.pages.find(({ number }) => !references.includes(number));
  if (!unused) throw new Error("Add that page of the form under Read and check first.");
  change(() => (page = references.push(unused.number) - 1));
}

function removePage() {
  change(() => {
    fields = fields.filter((field) => pageOf(field) !== page);
    for (const field of fields) if (pageOf(field) > page) field.page -= 1;
    references.splice(page, 1);
    page = Math.max(0, page - 1);
  });
}

function offerChoices() {
  const pages = state.pages.map((one) => pageChoice(one));
  // A new form starts on the first page of the batch, and so does one whose page was removed from it.
  const isThere = (own) => own?.form || state.pages.some(({ number }) => number === own);
  if (!opened.name && references.length < 2 && !isThere(references[0])) references = pages.slice(0, 1).map(([, number]) => number);
  offer(byId("saved-form"), [["a new form", ""], ...state.forms.map((name) => [fileName(name), name])]);
  byId("saved-form").value = opened.name;
  offer(byId("form-page"), Array.from({ length: Math.max(1, references.length) }, (_, n) => [String(n + 1), n]));
  byId("form-page").value = page;
  byId("remove-form-page").hidden = references.length < 2;
  const own = references[page];
  offer(byId("reference"), typeof own === "number" ? pages : [[own ? "its own" : "none", ""], ...pages]);
  byId("reference").value = typeof own === "number" ? own : "";
  offer(byId("trial-page"), pages);
  showReference();
}

byId("try-form").addEventListener("click", ({ target }) =>
  busy(target, "Reading…", async () => {
    if (!byId("trial-page").value) throw new Error("Add a page of the form under Read and check.");
    const { values, notes } = await call("POST", `pages/${byId("trial-page").value}/fields`, { references, fields });
    // Of a form of several pages, the one that was read comes into view.
    page = pageOf(fields.find(({ name }) => name === values[0]?.name) ?? { page });
    draw();
    for (const { name, text, doubtful } of values) {
      const answer = rows.find(({ field }) => field.name === name)?.answer ?? {};
      Object.assign(answer, { value: text || "empty", className: doubtful ? "doubtful" : "" });
    }
    drawBoxes();
    say(notes.join("; "), true);
  }),
);

byId("new-form").addEventListener("submit", async () => {
  const name = byId("form-name").value;
  const { path } = await call("POST", "forms", { name, replaces: name === opened.name, references, fields });
  // Earlier steps name pages of the reference that has just been replaced.
  const isSame = references.length === opened.sizes.length && references.every((own, n) => own.page === n);
  if (name === opened.name && !isSame) history.length = 0;
  takeSaved(name, (await call("GET", `form?${new URLSearchParams({ name })}`)).sizes);
  kept = JSON.stringify(fields);
  await refresh();
  suggestForm(name);
  say(`Saved ${path}. To use it, choose to read as a form.`);
});

byId("saved-form").addEventListener("change", ({ target }) => open(target.value));
byId("reference").addEventListener("change", ({ target }) => change(() => (references[page] = Number(target.value))));
byId("form-page").addEventListener("change", ({ target }) => {
  page = Number(target.value);
  draw();
});
byId("add-form-page").addEventListener("click", addPage);
byId("remove-form-page").addEventListener("click", removePage);
byId("undo-form").addEventListener("click", undo);
view.addEventListener("shown", showReference);
onState(offerChoices);
addEventListener("keydown", (event) => !view.hidden && isUndoKey(event) && !event.target.matches("input") && undo());
addEventListener("beforeunload", (event) => fields.length && JSON.stringify(fields) !== kept && event.preventDefault());
