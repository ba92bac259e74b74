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

/** A view that was hidden is told so, unless the caller fills it. */
export function showView(name, isTold = true) {
  const wanted = byId(`${name}-view`) ?? byId("read-view");
  if (!wanted.hidden) return;
  for (const link of document.querySelectorAll("nav a")) {
    const view = byId(`${link.hash.slice(1)}-view`);
    view.hidden = view !== wanted;
    link.ariaCurrent = view.hidden ? null : "page";
  }
  if (byId(`${name}-view`)) history.replaceState(null, "", `#${name}`);
  say("");
  if (isTold) wanted.dispatchEvent(new Event("shown"));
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

export const state = { pages: [], notices: [], forms: [] };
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

/** Each choice is a text, a value and perhaps a tip. What is chosen stays so. */
export function offer(select, choices) {
  const chosen = select.value;
  choices.forEach(([text, value, title = ""], index) => {
    const option = select.options[index] ?? select.appendChild(new Option());
    if (option.text !== text) option.text = text;
    Object.assign(option, { value, title });
  });
  select.length = choices.length;
  if (choices.some(([, value]) => String(value) === chosen)) select.value = chosen;
}

export const modelChoices = (names) => [["bundled", ""], ...names.map((name) => [fileName(name), name])];

export const fileName = (path) => path.split(/[\\/]/).pop();

export const shortTitle = (page) => fileName(page.title);

/** A list has room for so many characters of a title. */
const LONGEST_TITLE = 22;

/** A long name loses its middle, since the number of a page or a scan stands at the end. */
export function pageChoice(page, prefix = "") {
  const letters = [...shortTitle(page).replace(/, page (\d+)$/, ", p. $1")];
  if (letters.length > LONGEST_TITLE) letters.splice(LONGEST_TITLE / 3, letters.length - LONGEST_TITLE, "…");
  return [prefix + letters.join(""), page.number, page.title];
}

export const percent = (share) => `${Math.round(100 * share)}%`;

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export function showAnswers(list, answers) {
  const row = ([label, share]) => element("li", {}, element("b", {}, label), percent(share));
  list.replaceChildren(...answers.map(row));
}
