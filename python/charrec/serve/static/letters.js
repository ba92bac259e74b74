// The grid of 5 by 7 pixels, for the network of the noisy alphabet.

import { byId, call, element, offer, showAnswers } from "./shared.js";

const cells = Array.from({ length: 35 }, (_, n) =>
  element("button", { ariaLabel: `row ${Math.floor(n / 5) + 1}, column ${(n % 5) + 1}`, ariaPressed: "false" }),
);
const isInked = (cell) => cell.ariaPressed === "true";
let alphabet;
let seed = 0;
let asked = 0;

async function ask() {
  const own = ++asked;
  const noise = (byId("noise-level").value = byId("noise").valueAsNumber);
  const found = await call("POST", "letters", { cells: cells.map(isInked).map(Number), noise, seed });
  if (own !== asked) return;
  showAnswers(byId("grid-answers"), found.answers);
  const pixels = found.noisy.flatMap((ink) => [0, 0, 0, 255 * ink]);
  byId("noisy").getContext("2d").putImageData(new ImageData(new Uint8ClampedArray(pixels), 5), 0, 0);
}

function showLetter() {
  alphabet[byId("letter").value].forEach((ink, n) => (cells[n].ariaPressed = ink > 0));
  return ask();
}

byId("grid").append(...cells);
for (const cell of cells) {
  cell.addEventListener("click", () => {
    cell.ariaPressed = !isInked(cell);
    ask();
  });
}
byId("noise").addEventListener("input", ask);
byId("letter").addEventListener("change", showLetter);
byId("shake").addEventListener("click", () => {
  seed += 1;
  ask();
});
byId("letters-view").addEventListener("shown", async () => {
  if (alphabet) return;
  alphabet = await call("GET", "letters");
  offer(byId("letter"), Object.keys(alphabet).map((letter) => [letter, letter]));
  await showLetter();
});
