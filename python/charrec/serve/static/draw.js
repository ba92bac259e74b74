// The pad, which answers after each stroke.

import { busy, byId, call, element, modelChoices, offer, onState, refresh, say, showAnswers, state } from "./shared.js";

const pad = byId("pad");
const pen = pad.getContext("2d", { willReadFrequently: true });
let asked = 0;

/** As a PGM file. A browser makes a PNG only when it is idle, which can take a while. */
function drawing() {
  const { data, width, height } = pen.getImageData(0, 0, pad.width, pad.height);
  const grey = new Uint8Array(width * height).map((_, n) => data[4 * n]);
  return new Blob([`P5 ${width} ${height} 255\n`, grey]);
}

function show({ answers, stages }) {
  showAnswers(byId("pad-answers"), answers);
  const figure = ([name, src]) => element("figure", {}, element("img", { src, alt: "" }), element("figcaption", {}, name));
  byId("stages").replaceChildren(...Object.entries(stages).map(figure));
}

async function ask() {
  const own = ++asked;
  const found = await call("POST", `draw?${new URLSearchParams({ model: byId("pad-model").value })}`, drawing());
  if (own === asked) show(found);
}

function clear() {
  asked += 1;
  Object.assign(pen, { fillStyle: "white", strokeStyle: "black", lineWidth: 14, lineCap: "round" });
  pen.fillRect(0, 0, pad.width, pad.height);
  show({ answers: [], stages: {} });
}

const pointOf = (event) => [event.offsetX, event.offsetY].map((side) => (side * pad.width) / pad.clientWidth);
let last;

function lineTo(event) {
  pen.beginPath();
  pen.moveTo(...last);
  pen.lineTo(...(last = pointOf(event)));
  pen.stroke();
}

pad.addEventListener("pointerdown", (event) => {
  pad.setPointerCapture(event.pointerId);
  last = pointOf(event).map((side) => side + 0.1);
  lineTo(event);
});
pad.addEventListener("pointermove", (event) => pad.hasPointerCapture(event.pointerId) && lineTo(event));
pad.addEventListener("lostpointercapture", ask);
byId("clear").addEventListener("click", clear);
byId("pad-model").addEventListener("change", ask);
// This loads the model before the first stroke.
byId("draw-view").addEventListener("shown", ask);

byId("keep").addEventListener("submit", async () => {
  await call("POST", `drawings?${new URLSearchParams({ label: byId("label").value })}`, drawing());
  clear();
  await refresh();
});

byId("train").addEventListener("click", ({ target }) =>
  busy(target, "Training…", async () => {
    const { model } = await call("POST", "drawings/train");
    await refresh();
    byId("pad-model").value = model;
    await ask();
    say(`The pad now answers with ${model}.`);
  }),
);

onState(() => {
  offer(byId("pad-model"), modelChoices(state.pad_models));
  const counts = Object.entries(state.drawings).map(([label, count]) => `${count} of ${label}`);
  byId("examples").textContent = counts.join(", ") || "none yet";
});
clear();
