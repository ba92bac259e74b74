// Inputs for what a form file says about a field or a column. They write into its object, and leave its other keys.

import { element } from "./shared.js";

export const labelled = (text, ...inputs) => element("label", {}, `${text} `, ...inputs);

export function bound(properties, write) {
  const input = element("input", properties);
  input.addEventListener("input", () => write(input));
  return input;
}

export function nameInput(field) {
  return labelled("Name", bound({ value: field.name, required: true, size: 12 }, ({ value }) => (field.name = value)));
}

export function constraintInputs(field) {
  const text = (key, placeholder, size) => bound({ value: field[key] ?? "", placeholder, size }, ({ value }) => (field[key] = value));
  const pattern = text("pattern", "any", 6);
  pattern.setAttribute("list", "patterns");
  const values = bound({ value: field.values?.join(", ") ?? "", placeholder: "any", title: "Such as A, B, C", size: 5 }, ({ value }) => {
    field.values = value.split(",").map((one) => one.trim()).filter(Boolean);
  });
  const ends = ["from", "to"].map((placeholder, n) =>
    bound({ type: "number", step: "any", value: field.range?.[n] ?? "", placeholder, ariaLabel: `Range, ${placeholder}` }, () => {
      const given = ends.filter(({ value }) => value);
      field.range = given.map(({ valueAsNumber }) => valueAsNumber);
      for (const end of ends) end.required = given.length > 0;
    }),
  );
  return [labelled("Pattern", pattern), labelled("Values", values), labelled("Range", ...ends), labelled("Check", text("check", "none", 3))];
}

/** `others` follow its name. */
export function columnInputs(column, ...others) {
  const rest = element("span", { className: "bar", hidden: Boolean(column.skip) }, ...constraintInputs(column));
  const skip = bound({ type: "checkbox", checked: Boolean(column.skip) }, ({ checked }) => (rest.hidden = column.skip = checked));
  return element("fieldset", { className: "bar" }, nameInput(column), element("label", {}, skip, " Skip"), ...others, rest);
}
