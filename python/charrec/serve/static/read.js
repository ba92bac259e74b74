// Takes in files, lists their pages, and teaches the reader.

import { openPage, reloadPage, saved, shownPage } from "./check.js";
import { busy, byId, call, element, modelChoices, offer, onState, refresh, say, state } from "./shared.js";

const form = byId("settings");
const controls = form.elements;
const settings = () => Object.fromEntries(new FormData(form));
const refused = [];
let isReadingAgain = false;

async function upload(files) {
  say("");
  for (const file of [...files]) {
    try {
      if (file.size > state.limit) throw new Error(`it is over the limit of ${state.limit / 1e6} MB`);
      await call("POST", `files?${new URLSearchParams({ ...settings(), name: file.name })}`, file);
    } catch (error) {
      refused.push(`${file.name}: ${error.message}`);
    }
    await refresh();
  }
}

onState(() => {
  offer(controls.model, modelChoices(state.models));
  offer(controls.form, state.forms.map((name) => [name, name]));
  byId("faults").replaceChildren(...[...refused, ...state.faults].map((text) => element("li", {}, text)));
  byId("desk").hidden = !(state.pages.length || state.waiting);
  byId("empty").hidden = !byId("desk").hidden;
  if (state.pages.length && !shownPage()) openPage(state.pages[0].number);
  if (isReadingAgain && !state.waiting) {
    isReadingAgain = false;
    reloadPage();
  }
});

byId("files").addEventListener("change", async ({ target }) => {
  await upload(target.files);
  target.value = "";
});
addEventListener("paste", ({ clipboardData }) => clipboardData.files.length && upload(clipboardData.files));
for (const name of ["dragover", "dragleave", "drop"]) {
  addEventListener(name, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dropping", name === "dragover");
    if (name === "drop") upload(event.dataTransfer.files);
  });
}

controls.kind.addEventListener("change", () => {
  controls.form.parentElement.hidden = controls.kind.value !== "form";
  controls.pattern.parentElement.hidden = controls.kind.value !== "lines";
});

form.addEventListener("submit", async () => {
  await saved();
  await call("POST", "again", settings());
  isReadingAgain = true;
  say("Pages on which you have checked something stay as they are.");
  await refresh();
});

byId("teach").addEventListener("click", ({ target }) =>
  busy(target, "Learning from your corrections…", async () => {
    await saved();
    const taught = await call("POST", "teach");
    await refresh();
    if (!taught.is_worse) controls.model.value = taught.model;
    say(`${taught.summary} The new reader is ${taught.model}.`, taught.is_worse);
  }),
);
