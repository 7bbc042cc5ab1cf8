// Search with a picture, or a box inside one.
import { ARROWS } from "../grid-keys.js";
import { chooseExample, clamp, pointOn } from "./example.js";

const SMALLEST = 0.02;

export function setUp(form, clause) {
  const [frame, help, whole] = [".frame", ".box-help", ".whole"].map((name) => form.querySelector(name));
  const outline = frame.appendChild(Object.assign(document.createElement("div"), { className: "box" }));
  let box;

  function show(next) {
    box = next;
    outline.hidden = whole.hidden = !box;
    if (box) ["left", "top", "width", "height"].forEach((side, i) => (outline.style[side] = `${100 * box[i]}%`));
  }

  const example = chooseExample(form, clause, (chosen) => {
    help.hidden = !chosen;
    show();
  });
  show(clause?.box);
  if (clause) form.elements.type.value = clause.type;
  whole.addEventListener("click", () => show());

  let start;
  frame.addEventListener("pointerdown", (event) => {
    start = pointOn(frame, event);
    frame.setPointerCapture(event.pointerId);
  });
  frame.addEventListener("pointermove", (event) => {
    if (!frame.hasPointerCapture(event.pointerId)) return;
    const end = pointOn(frame, event);
    const size = [0, 1].map((axis) => Math.abs(end[axis] - start[axis]));
    if (Math.min(...size) >= SMALLEST) show([Math.min(start[0], end[0]), Math.min(start[1], end[1]), ...size]);
  });

  Object.assign(frame, { tabIndex: 0, role: "application" });
  frame.setAttribute("aria-labelledby", "box-hint");
  frame.addEventListener("keydown", (event) => {
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    const next = [...(box ?? [0.25, 0.25, 0.5, 0.5])];
    ARROWS[event.key].forEach((step, axis) => {
      const [changed, other, least] = event.shiftKey ? [axis + 2, axis, SMALLEST] : [axis, axis + 2, 0];
      next[changed] = clamp(next[changed] + step * SMALLEST, least, 1 - next[other]);
    });
    show(next);
  });

  return () => ({ type: form.elements.type.value, ...example(), box: box?.map((value) => Number(value.toFixed(4))) });
}
