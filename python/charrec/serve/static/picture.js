// A page in an SVG element, with boxes over it. Boxes are left, top, right and bottom.

const SMALLEST_BOX = 5;

function shape(tag, attributes = {}) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

export const pictureAddress = (number) => `api/pages/${number}/picture`;

export function rectangle([x, y, right, bottom]) {
  return shape("rect", { x, y, width: right - x, height: bottom - y });
}

export function showPicture(svg, address, [width, height]) {
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  svg.setAttribute("preserveAspectRatio", "xMinYMin");
  svg.replaceChildren(shape("image", { href: address, width, height }));
}

/** Calls `done` with each box that is dragged. A click is left to the boxes that are there. */
export function onDrag(svg, done) {
  function pointOf(event) {
    const point = new DOMPoint(event.clientX, event.clientY);
    const { x, y } = point.matrixTransform(svg.getScreenCTM().inverse());
    const { width, height } = svg.viewBox.baseVal;
    return [Math.min(Math.max(x, 0), width), Math.min(Math.max(y, 0), height)].map(Math.round);
  }

  svg.addEventListener("pointerdown", (first) => {
    const [x, y] = pointOf(first);
    const dragging = new AbortController();
    let outline, box;
    const listen = (name, listener) => addEventListener(name, listener, { signal: dragging.signal });
    const stop = () => {
      dragging.abort();
      outline?.remove();
    };
    listen("pointermove", (event) => {
      const [u, v] = pointOf(event);
      box = [Math.min(x, u), Math.min(y, v), Math.max(x, u), Math.max(y, v)];
      outline?.remove();
      outline = svg.appendChild(rectangle(box));
      outline.setAttribute("pointer-events", "none");
    });
    listen("pointercancel", stop);
    listen("pointerup", () => {
      stop();
      if (box && Math.min(box[2] - box[0], box[3] - box[1]) >= SMALLEST_BOX) done(box);
    });
  });
}
