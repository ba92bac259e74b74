// Takes in files, exports the batch, and teaches the reader.

import { act, saved } from "./changes.js";
import { total } from "./doubts.js";
import { busy, byId, call, counted, element, fileName, modelChoices, offer, onState, refresh, say, state, warn } from "./shared.js";

const form = byId("settings");
const controls = form.elements;
const settings = () => ({ ...Object.fromEntries(new FormData(form)), largest: controls.largest.checked, pixels: controls.pixels.checked });
let unsent = 0;
/** Whether the controls are yet to take the server's settings. Afterwards they lead. */
let isFollowing = true;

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

function showSettings() {
  for (const [name, value] of Object.entries(state.settings)) controls[name][typeof value === "boolean" ? "checked" : "value"] = value;
  if (!controls.form.value) controls.form.selectedIndex = 0;
  showControls();
}

onState(() => {
  offer(controls.model, modelChoices(state.models));
  offer(controls.form, state.forms.map((name) => [fileName(name), name]));
  if (isFollowing) {
    isFollowing = false;
    showSettings();
  }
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

function showControls() {
  controls.form.parentElement.hidden = controls.kind.value !== "form";
  for (const one of [controls.pattern, controls.largest]) one.parentElement.hidden = controls.kind.value !== "lines";
}

async function keepSettings() {
  isFollowing = false;
  showControls();
  say("");
  await call("PUT", "settings", settings());
}

async function readAgain() {
  await saved();
  await act("POST", "again", settings(), showSettings);
}

/** The one that is offered first, unless pages are read as a form already. */
export function suggestForm(name) {
  if (controls.kind.value !== "form") controls.form.value = name;
}

export function readAsForm(name) {
  controls.kind.value = "form";
  controls.form.value = name;
  showControls();
  return readAgain();
}

form.addEventListener("change", ({ target }) => target.name && keepSettings());
form.addEventListener("submit", readAgain);

for (const link of document.querySelectorAll(".links a")) {
  link.addEventListener("click", async (event) => {
    event.preventDefault();
    if (!(await saved())) throw new Error("Nothing was exported, since your last change was not saved.");
    await refresh();
    const [unread, doubts] = [state.waiting + unsent, total((page) => page.doubts.length)];
    if (unread) say(`This export is not complete: ${counted(unread, "file")} still to be read.`, true);
    else if (state.settings.kind === "stack" && !state.is_stacked) {
      say("Some pages were not read as tables, so none are joined. Press Read again, or remove those.", true);
    } else if (doubts) say(`Exported with ${counted(doubts, "doubt")} still to be checked. The workbook marks each.`, true);
    element("a", { href: link.href, download: "" }).click();
  });
}

byId("teach").addEventListener("click", ({ target }) =>
  busy(target, "Learning from the values that you have checked. This takes about half a minute…", async () => {
    await saved();
    const { summary, model } = await act("POST", "teach", undefined, showSettings);
    showSettings();
    say(`${summary} The new reader, ${model}, reads the unchecked values again. Those that change are doubtful. Undo takes this back.`);
  }),
);
