// Lays out what was read on a page, and finds the way from cell to cell.

import { columnName, seriesOf } from "./series.js";
import { element } from "./shared.js";

/** A column is as wide as this share of its texts, so that a title above it does not stretch it. */
const FITTING = 0.9;
/** In characters, for the padding and the mark of a doubt. */
const SPARE = 3.5;

function fitColumns({ items }, rows, buttons) {
  rows[0].forEach((_, x) => {
    const lengths = rows.map((row) => items[row[x]].text.length).sort((a, b) => a - b);
    const width = Math.max(lengths[Math.floor(FITTING * lengths.length)], 3) + SPARE;
    for (const row of rows) buttons[row[x]].style.maxWidth = `${width}ch`;
  });
}

/** `buttons` holds one for each item of the page. */
export function laidOut(page, buttons) {
  return page.blocks.map(({ rows, names, is_table }) => {
    if (page.kind === "lines") return element("div", {}, ...rows.map((row) => element("p", {}, ...row.map((n) => buttons[n]))));
    if (is_table) fitColumns(page, rows, buttons);
    const label = (y) => (is_table ? [] : [element("th", { scope: "row" }, names[y])]);
    const line = (row, y) => element("tr", {}, ...label(y), ...row.map((n) => element("td", {}, buttons[n])));
    const heads = rows[0].map(() => element("th", { scope: "col" }));
    const head = is_table ? [element("thead", {}, element("tr", {}, ...heads))] : [];
    return element("table", {}, ...head, element("tbody", {}, ...rows.map(line)));
  });
}

/** Its own header may be on another page. */
function namesOf(page, block) {
  const { names } = page.blocks[block];
  return names.length ? names : seriesOf(page.number, block)?.names;
}

export function nameColumns(page, container) {
  [...container.children].forEach((table, block) => {
    const names = namesOf(page, block);
    table.querySelectorAll("thead th").forEach((head, x) => (head.title = head.textContent = names?.[x] || x + 1));
  });
}

export function placeOf(page, index) {
  for (const [block, { rows }] of page.blocks.entries()) {
    const y = rows.findIndex((row) => row.includes(index));
    if (y >= 0) return { block, y, x: rows[y].indexOf(index) };
  }
}

/** What the editor calls an item. */
export function titleOf(page, index) {
  if (page.kind === "lines") return "Text";
  const { block, y, x } = placeOf(page, index);
  return page.blocks[block].is_table ? `${columnName(namesOf(page, block), x)}, row ${y + 1}` : page.blocks[block].names[y];
}

export const rowsOf = (page) => page.blocks.flatMap(({ rows }) => rows);

/** The cell of a row that is nearest to a column. */
export const cellIn = (row, x) => row[Math.max(0, Math.min(x, row.length - 1))];
