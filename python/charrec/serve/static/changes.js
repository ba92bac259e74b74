// Sends corrections in their order, and keeps the one history that every view undoes.

import { call, onState, refresh, say, state, warn } from "./shared.js";

const history = [];
const keepers = [];
let turn = Promise.resolve();
let saving = Promise.resolve(true);

/** How many changes the server has not yet answered. */
export let unsaved = 0;

export const valueOf = ({ text, checked }) => ({ text, checked });

/** What was typed, without its margins. For tick boxes, the first letters of a choice stand for it. */
export function completed({ choices }, typed) {
  if (!choices?.length) return typed.trim();
  const starts = typed.split(choices.some((one) => one.includes(",")) ? ", " : ",");
  const whole = (start) => {
    const fitting = choices.filter((one) => one.toLowerCase().startsWith(start.toLowerCase()));
    return fitting.length === 1 ? fitting[0] : start;
  };
  const named = new Set(starts.map((one) => one.trim()).filter(Boolean).map(whole));
  return [...named].sort((a, b) => choices.indexOf(a) - choices.indexOf(b)).join(", ");
}

/** Keys can come faster than a page loads, so each step waits for the one before. */
export function inTurn(step) {
  return (...values) => {
    turn = turn.then(() => step(...values)).catch((error) => say(error.message, true));
  };
}

/** `keep` turns whatever is typed but not yet accepted into a correction. */
export const onSaving = (keep) => keepers.push(keep);

/** Keeps what is typed, and waits for the server. It is false if a change that was under way failed. */
export async function saved() {
  keepers.forEach((keep) => keep());
  return unsaved ? saving : true;
}

export const afterSaving = (step) => saving.then(step);

/**
 * Each change has its page, index, box, text and check, and what the item `was`. The server refuses those of a page on
 * which something no longer is so. `done` is told whether all were saved.
 */
export function send(changes, done) {
  const isFirst = !unsaved;
  unsaved += 1;
  saving = saving.then(async (wasSaved) => {
    const refusals = await call("PUT", "items", changes).catch((error) =>
      Object.fromEntries(changes.map(({ page }) => [page, error.message])),
    );
    for (const [number, reason] of Object.entries(refusals)) {
      const texts = changes.filter(({ page }) => String(page) === number).map(({ text }) => `“${text}”`);
      warn(`${titles.get(Number(number))}: ${texts.join(", ")} ${texts.length > 1 ? "were" : "was"} not saved: ${reason}`);
    }
    const isSaved = !Object.keys(refusals).length;
    unsaved -= 1;
    done(isSaved);
    if (!unsaved) refresh();
    return isSaved && (isFirst || wasSaved);
  });
}

/** Of every page that this tab has seen, since a warning may name one that is gone. */
const titles = new Map();
onState(() => state.pages.forEach(({ number, title }) => titles.set(number, title)));

export const remember = (undoing) => history.push(undoing);

/** Makes a call that reads pages again or removes one, which the server can take back. `undone` is called after that. */
export async function act(method, path, body, undone = () => {}) {
  const answer = await call(method, path, body).finally(refresh);
  remember(async () => {
    await saved();
    await call("POST", `undo/${answer.action}`).finally(refresh);
    undone();
  });
  return answer;
}

export const undo = inTurn(async () => {
  keepers.forEach((keep) => keep());
  say(history.length ? "" : "There is nothing to undo.");
  const last = history.pop();
  await Promise.resolve(last?.()).catch((error) => {
    // Only the reading of pages stands in its way, and that ends.
    if (state.waiting) history.push(last);
    throw error;
  });
});

export const isUndoKey = (event) => event.key === "z" && (event.ctrlKey || event.metaKey);

for (const button of document.querySelectorAll(".undo")) button.addEventListener("click", () => undo());
addEventListener("beforeunload", (event) => {
  keepers.forEach((keep) => keep());
  if (unsaved) event.preventDefault();
});
