// Takes in files, exports the batch, and teaches the reader.

import { saved } from "./check.js";
import { busy, byId, call, counted, element, modelChoices, offer, onState, refresh, say, state, warn } from "./shared.js";

const form = byId("settings");
const controls = form.elements;
const settings = () => Object.fromEntries(new FormData(form));
let unsent = 0;

/** The server gives a pasted picture its name, since the browser calls them all the same. */
async function upload(list, isNamed = true) {
  const [files, chosen] = [[...list], settings()];
  say("");
  unsent += files.length;
  for (const file of files) {
    try {
      if (file.size > state.limit) throw new Error(`it is over the limit of ${state.limit / 1e6} MB`);
      await call("POST", `files?${new URLSearchParams(isNamed ? { ...chosen, name: file.name } : chosen)}`, file);
    } catch (error) {
      warn(`${file.name} was not added: ${error.message}`);
    }
    unsent -= 1;
    // Not awaited, so that each file is named above even if charrec has stopped.
    refresh();
  }
}

onState(() => {
  offer(controls.model, modelChoices(state.models));
  offer(controls.form, state.forms.map((name) => [name, name]));
  byId("desk").hidden = !(state.pages.length || state.waiting);
  byId("empty").hidden = !byId("desk").hidden;
});

byId("files").addEventListener("change", async ({ target }) => {
  await upload(target.files);
  target.value = "";
});
addEventListener("paste", ({ clipboardData: { files } }) => files.length && upload(files, files[0].name !== "image.png"));
addEventListener("beforeunload", (event) => unsent && event.preventDefault());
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
  say("Pages on which you have checked something stay as they are.");
  await refresh();
});

for (const link of document.querySelectorAll(".links a")) {
  link.addEventListener("click", async (event) => {
    event.preventDefault();
    if (!(await saved())) throw new Error("Nothing was exported, since your last change was not saved.");
    await refresh();
    const unread = state.waiting + unsent;
    if (unread) say(`This export is not complete: ${counted(unread, "file")} still to be read.`, true);
    element("a", { href: link.href, download: "" }).click();
  });
}

byId("teach").addEventListener("click", ({ target }) =>
  busy(target, "Learning from your corrections…", async () => {
    await saved();
    const taught = await call("POST", "teach");
    await refresh();
    if (!taught.is_worse) controls.model.value = taught.model;
    say(`${taught.summary} The new reader is ${taught.model}.`, taught.is_worse);
  }),
);
