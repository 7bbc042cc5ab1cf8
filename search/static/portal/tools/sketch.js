// Paint what to find, by mouse, finger, stylus or keyboard.
import { ARROWS } from "../grid-keys.js";
import { Drawing } from "../regions/drawing.js";
import { loadPicture } from "../regions/pictures.js";
import { surfaceTile } from "../regions/surfaces.js";
import { offerWeights } from "../regions/weights.js";
import { upload } from "../server.js";
import { clamp, pointOn } from "./example.js";
import { offerPaints } from "./paints.js";

const KEY_STEP = 0.025;

// SVG paths for a drag from (x, y) by (w, h).
const SHAPES = {
  rectangle: (x, y, w, h) => `M${x} ${y} h${w} v${h} h${-w} z`,
  ellipse: (x, y, w, h) => `M${x} ${y + h / 2} a${w / 2} ${h / 2} 0 0 0 ${w} 0 a${w / 2} ${h / 2} 0 0 0 ${-w} 0`,
  triangle: (x, y, w, h) => `M${x + w / 2} ${y} l${w / 2} ${h} h${-w} z`,
};

export async function setUp(form, clause) {
  const easel = form.querySelector(".easel");
  const [canvas, pen] = easel.children;
  const { tool, surface, nib, undo, clear } = form.elements;
  const drawing = new Drawing(canvas);
  const weights = offerWeights(form, clause);
  const color = offerPaints(form, () => {
    if (tool.value === "eraser") tool.value = "brush";
    showSurfaces();
  });
  let position = [0.5, 0.5];
  let trail; // in pixels, while the pen is down
  let kept = clause; // until the drawing changes, its upload and feedback hold

  const tileOf = (radio) => radio.parentElement.querySelector("canvas");

  function showSurfaces() {
    for (const radio of surface) {
      tileOf(radio)?.remove();
      radio.after(surfaceTile(radio.value, color()));
    }
  }

  function mark() {
    const [[x, y], [endX, endY]] = [trail[0], trail.at(-1)];
    const paint = tool.value === "eraser" ? {} : { color: color(), tile: tileOf(form.querySelector("[name=surface]:checked")) };
    if (tool.value === "fill") return { ...paint, path: drawing.patchAt(endX, endY) };
    if (tool.value in SHAPES) return { ...paint, path: new Path2D(SHAPES[tool.value](x, y, endX - x, endY - y)) };
    return { ...paint, path: new Path2D(`M${x - 0.1} ${y} L${trail.join(" ")}`), width: nib.valueAsNumber };
  }

  function edit(change) {
    change();
    trail = kept = undefined;
    undo.disabled = !drawing.canUndo;
  }

  function moveTo(point) {
    position = point;
    Object.assign(pen.style, { left: `${100 * point[0]}%`, top: `${100 * point[1]}%` });
    trail?.push([point[0] * canvas.width, point[1] * canvas.height]);
    if (trail && tool.value !== "fill") drawing.show(mark());
  }

  const lift = () => trail && edit(() => drawing.add(mark()));

  function press(point) {
    trail = [];
    moveTo(point);
    if (tool.value === "fill") lift();
  }

  // A second finger, or a resting palm, is not a pen.
  const onPointer = (type, handle) => easel.addEventListener(type, (event) => event.isPrimary && handle(event));
  onPointer("pointerdown", (event) => {
    if (event.button) return;
    easel.setPointerCapture(event.pointerId);
    press(pointOn(canvas, event));
  });
  onPointer("pointermove", (event) => easel.hasPointerCapture(event.pointerId) && moveTo(pointOn(canvas, event)));
  onPointer("lostpointercapture", lift);
  easel.addEventListener("blur", lift);
  easel.addEventListener("keydown", (event) => {
    if (event.key in ARROWS) moveTo(position.map((value, axis) => clamp(value + ARROWS[event.key][axis] * KEY_STEP, 0, 1)));
    else if (event.key !== " ") return;
    else if (trail) lift();
    else press(position);
    event.preventDefault();
  });
  form.addEventListener("keydown", (event) => (event.ctrlKey || event.metaKey) && event.key === "z" && undo.click());
  undo.addEventListener("click", () => edit(() => drawing.undo()));
  clear.addEventListener("click", () => edit(() => drawing.add({ path: new Path2D(SHAPES.rectangle(0, 0, canvas.width, canvas.height)) })));

  if (clause) drawing.add({ picture: await loadPicture(`/uploads/${clause.upload}/sketch.png`) });
  undo.disabled = !drawing.canUndo;
  showSurfaces();

  return async () => {
    if (drawing.isEmpty) throw new Error(easel.dataset.missing);
    const asked = { ...kept, type: "regions", sketch: true, weights: weights() };
    return kept ? asked : { ...asked, upload: await upload(await new Promise((resolve) => canvas.toBlob(resolve))) };
  };
}
