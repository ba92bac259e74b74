// A page in an SVG element, with boxes over it. Boxes are left, top, right and bottom.

import { element } from "./shared.js";

/** In pixels of the picture. A smaller drag is a click. */
const SMALLEST_BOX = 5;
/** In widths of the frame. */
const ZOOMS = { least: 0.25, most: 12, step: 1.4 };
/** In pixels of the screen: a word or a cell of this height can be read. */
const LEGIBLE = 20;
/** The share of the frame that is kept on each side of the chosen box. */
const SURROUNDINGS = 0.15;

export function shape(tag, attributes = {}, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

export const pictureAddress = (number) => `api/pages/${number}/picture`;

export function rectangle([x, y, right, bottom]) {
  return shape("rect", { x, y, width: right - x, height: bottom - y });
}

export function showPicture(svg, address, [width, height]) {
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  svg.replaceChildren(shape("image", { href: address, width, height }));
}

/** Gives an SVG, which lies in a frame that scrolls, its buttons and Ctrl with the wheel. */
export function zoomable(svg) {
  const frame = svg.parentElement;
  let zoom = 1;
  let isChosen = false;

  /** What is under a point of the frame stays there. */
  function zoomTo(wanted, x = frame.clientWidth / 2, y = frame.clientHeight / 2) {
    const [before, left, top] = [zoom, frame.scrollLeft, frame.scrollTop];
    zoom = Math.min(Math.max(wanted, ZOOMS.least), ZOOMS.most);
    svg.style.width = `${100 * zoom}%`;
    frame.scrollTo(((left + x) * zoom) / before - x, ((top + y) * zoom) / before - y);
  }

  function zoomBy(factor, ...point) {
    isChosen = true;
    zoomTo(zoom * factor, ...point);
  }

  const button = (text, ariaLabel, onclick) =>
    element("button", { type: "button", ariaLabel, title: ariaLabel, onclick, onmousedown: (event) => event.preventDefault() }, text);
  const buttons = [
    button("−", "Zoom out", () => zoomBy(1 / ZOOMS.step)),
    button("+", "Zoom in", () => zoomBy(ZOOMS.step)),
    button("Fit", "Fit the width", () => zoomBy(1 / zoom)),
  ];
  frame.before(element("span", { className: "zoom" }, ...buttons));
  frame.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    const { left, top } = frame.getBoundingClientRect();
    zoomBy(ZOOMS.step ** -Math.sign(event.deltaY), event.clientX - left, event.clientY - top);
  });

  return {
    /** Until the user has zoomed, enlarges the picture so that writing of this height can be read. */
    suit(height) {
      const scale = frame.clientWidth / svg.viewBox.baseVal.width;
      if (!isChosen && scale && height) zoomTo(Math.max(1, LEGIBLE / (scale * height)));
    },
    /** Brings a box to the middle, unless it is in view with its surroundings. */
    follow([left, top, right, bottom]) {
      const scale = svg.clientWidth / svg.viewBox.baseVal.width;
      const offset = (start, end, scrolled, length) => {
        const isInView = start * scale > scrolled + SURROUNDINGS * length && end * scale < scrolled + (1 - SURROUNDINGS) * length;
        return isInView ? scrolled : ((start + end) * scale - length) / 2;
      };
      frame.scrollTo(offset(left, right, frame.scrollLeft, frame.clientWidth), offset(top, bottom, frame.scrollTop, frame.clientHeight));
    },
  };
}

/** Where the pointer is, in pixels of the picture. */
export function pointOf(svg, event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
  const { width, height } = svg.viewBox.baseVal;
  return [Math.min(Math.max(x, 0), width), Math.min(Math.max(y, 0), height)].map(Math.round);
}

/** Follows the pointer until it is lifted. `ended` is told whether that was so, or the drag was cancelled. */
export function track(svg, moved, ended) {
  const dragging = new AbortController();
  addEventListener("pointermove", (event) => moved(pointOf(svg, event)), { signal: dragging.signal });
  for (const name of ["pointerup", "pointercancel"]) {
    const end = () => {
      dragging.abort();
      ended(name === "pointerup");
    };
    addEventListener(name, end, { signal: dragging.signal });
  }
}

/** Calls `done` with each box that is dragged. A click is left to the boxes that are there. */
export function onDrag(svg, done) {
  svg.addEventListener("pointerdown", (first) => {
    const [x, y] = pointOf(svg, first);
    let outline, box;
    const moved = ([u, v]) => {
      box = [Math.min(x, u), Math.min(y, v), Math.max(x, u), Math.max(y, v)];
      outline?.remove();
      outline = svg.appendChild(rectangle(box));
      outline.setAttribute("pointer-events", "none");
    };
    track(svg, moved, (isLifted) => {
      outline?.remove();
      if (isLifted && box && Math.min(box[2] - box[0], box[3] - box[1]) >= SMALLEST_BOX) done(box);
    });
  });
}
