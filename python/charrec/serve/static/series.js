// The tables of one layout, which share the names of their columns.

import { call, onState, state } from "./shared.js";

const listeners = [];

export let series = [];

export const onSeries = (listener) => listeners.push(listener);

export async function refreshSeries() {
  series = await call("GET", "series");
  listeners.forEach((listener) => listener());
}

export const seriesOf = (page, block) => series.find(({ parts }) => parts.some((one) => one.page === page && one.block === block));

export const columnName = (names, x) => names?.[x] || `column ${x + 1}`;

// While pages are being read, each would have all the layouts compared anew.
onState(() => state.waiting || refreshSeries());
