// The doubts of the whole batch, worst first, and the errors that are expected beyond them.

import { counted, state } from "./shared.js";

export const isOpen = (item) => item.doubtful && !item.checked;

export const entryOf = (number) => state.pages.find((one) => one.number === number);

const compare = (a, b) => a.confidence - b.confidence || a.number - b.number || a.index - b.index;

/** The doubt after one, going round, in a direction of 1 or -1. After none comes the worst. */
export function doubtAfter(from, step = 1) {
  let first, next;
  const precedes = (one, other) => !other || step * compare(one, other) < 0;
  for (const { number, doubts } of state.pages) {
    for (const [index, confidence] of doubts) {
      const doubt = { number, index, confidence };
      if (precedes(doubt, first)) first = doubt;
      if (from && precedes(from, doubt) && precedes(doubt, next)) next = doubt;
    }
  }
  return next ?? first;
}

/** Brings the state up to date with a page on which this tab has changed something. */
export function recount({ number, items }) {
  const unchecked = items.filter((item) => !item.checked);
  Object.assign(entryOf(number) ?? {}, {
    doubts: [...items.keys()].filter((n) => isOpen(items[n])).map((n) => [n, items[n].confidence]),
    unchecked: unchecked.length,
    expected_errors: unchecked.reduce((sum, item) => sum + 1 - item.confidence, 0),
  });
}

export const total = (count) => state.pages.reduce((sum, page) => sum + count(page), 0);

export function expectation() {
  const [errors, unchecked] = [total((page) => page.expected_errors), total((page) => page.unchecked)];
  if (!unchecked) return "Every value is checked.";
  const number = errors < 0.1 ? "Fewer than 0.1" : `About ${errors.toFixed(errors < 10 ? 1 : 0)}`;
  return `${number} errors are still expected among ${counted(unchecked, "unchecked value")}.`;
}
