// Makes a form file from boxes that are dragged over a reference page.

import { onDrag, pictureAddress, rectangle, showPicture } from "./picture.js";
import { byId, call, element, offer, onState, refresh, say, shortTitle, state } from "./shared.js";

const svg = byId("form-picture");
const fields = new Set();
let shown;

async function showReference() {
  const number = byId("reference").value;
  const address = pictureAddress(number);
  if (!number || address === shown || byId("form-view").hidden) return;
  shown = address;
  showPicture(svg, address, (await call("GET", `pages/${number}`)).size);
  svg.append(...[...fields].map((field) => field.outline));
}

onDrag(svg, (box) => {
  const inputs = {
    name: element("input", { value: `field_${fields.size + 1}`, required: true, size: 10 }),
    pattern: element("input", { placeholder: "any", size: 8 }),
    check: element("input", { placeholder: "none", size: 6 }),
  };
  inputs.pattern.setAttribute("list", "patterns");
  const field = { box, inputs, outline: svg.appendChild(rectangle(box)) };
  const labels = ["Name", "Pattern", "Check"].map((text) => element("label", {}, `${text} `, inputs[text.toLowerCase()]));
  const remove = element("button", { type: "button" }, "Remove");
  const row = byId("fields").appendChild(element("fieldset", { className: "bar" }, ...labels, remove));
  remove.addEventListener("click", () => {
    fields.delete(field);
    field.outline.remove();
    row.remove();
  });
  for (const name of ["focusin", "focusout"]) {
    row.addEventListener(name, () => field.outline.classList.toggle("chosen", name === "focusin"));
  }
  fields.add(field);
  inputs.name.focus();
  inputs.name.select();
});

byId("new-form").addEventListener("submit", async () => {
  const values = ({ box, inputs: { name, pattern, check } }) => ({ box, name: name.value, pattern: pattern.value, check: check.value });
  const form = { name: byId("form-name").value, reference: Number(byId("reference").value), fields: [...fields].map(values) };
  const { path } = await call("POST", "forms", form);
  await refresh();
  say(`Saved ${path}. To use it, choose to read as a form.`);
});

byId("reference").addEventListener("change", showReference);
byId("form-view").addEventListener("shown", showReference);
onState(() => {
  offer(byId("reference"), state.pages.map((page) => [shortTitle(page), page.number]));
  showReference();
});
