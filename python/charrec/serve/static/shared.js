// What every view needs: calls to the server, its state, and making elements.

export const byId = (id) => document.getElementById(id);

/** Children that are strings become text, never markup. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function say(text, isFault = false) {
  byId("message").textContent = text;
  byId("message").className = isFault ? "fault" : "";
}

const warnings = [];

/** Unlike what is said, a warning stays. It is for whatever did not get into the batch. */
export function warn(text) {
  warnings.push(text);
  showNotices();
}

function showNotices() {
  byId("faults").replaceChildren(...[...warnings, ...state.notices].map((text) => element("li", {}, text)));
}

export async function call(method, path, body) {
  const content = body === undefined || body instanceof Blob ? body : JSON.stringify(body);
  const response = await fetch(`api/${path}`, { method, body: content }).catch(() => {
    throw new Error("charrec has stopped. Start it again, and open its new address.");
  });
  const answer = await response.json().catch(() => ({ error: "charrec failed; see its terminal." }));
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

/** Keeps a button disabled while its slow work runs. */
export async function busy(button, message, work) {
  button.disabled = true;
  say(message);
  await work().finally(() => (button.disabled = false));
}

export const state = { pages: [], notices: [] };
const listeners = [showNotices];
let timer;
let asked = 0;
let answered = 0;

export const onState = (listener) => listeners.push(listener);

/** Asks again and again while files are being read. */
export async function refresh() {
  const own = ++asked;
  const answer = await call("GET", "state");
  if (own < answered) return;
  answered = own;
  Object.assign(state, answer);
  listeners.forEach((listener) => listener());
  clearTimeout(timer);
  if (state.waiting) timer = setTimeout(refresh, 200);
}

/** `choices` are pairs of a text and a value. What is chosen stays so. */
export function offer(select, choices) {
  const chosen = select.value;
  choices.forEach(([text, value], index) => {
    const option = select.options[index] ?? select.appendChild(new Option());
    if (option.text !== text) option.text = text;
    option.value = value;
  });
  select.length = choices.length;
  if (choices.some(([, value]) => String(value) === chosen)) select.value = chosen;
}

export const modelChoices = (names) => [["bundled", ""], ...names.map((name) => [name, name])];

export const shortTitle = (page) => page.title.split(/[\\/]/).pop();

export const percent = (share) => `${Math.round(100 * share)}%`;

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function showAnswers(list, answers) {
  const row = ([label, share]) => element("li", {}, element("b", {}, label), percent(share));
  list.replaceChildren(...answers.map(row));
}
