// A sketch as a list of marks, so that any number of them can be undone.
// A mark is a `picture`, or a `path` that is stroked `width` wide or else filled: with `tile`, or with nothing to erase.
import { scratchContext } from "./pictures.js";

const SAME_COLOR = 24;

function put(context, { picture, path, width, tile, color }, flat) {
  context.globalCompositeOperation = picture || tile ? "source-over" : "destination-out";
  if (picture) return context.drawImage(picture, 0, 0, context.canvas.width, context.canvas.height);
  context.fillStyle = context.strokeStyle = tile && !flat ? context.createPattern(tile, "repeat") : (color ?? "#000");
  Object.assign(context, { lineWidth: width, lineCap: "round", lineJoin: "round" });
  context[width ? "stroke" : "fill"](path);
}

export class Drawing {
  #marks = [];

  constructor(canvas) {
    this.canvas = canvas;
    this.finished = this.#rendered();
  }

  get canUndo() {
    return this.#marks.length > 0;
  }

  get isEmpty() {
    return !this.#pixels(this.finished).some((value, index) => index % 4 === 3 && value > 127);
  }

  add(mark) {
    this.#marks.push(mark);
    put(this.finished, mark);
    this.show();
  }

  undo() {
    this.#marks.pop();
    this.finished = this.#rendered();
    this.show();
  }

  /** Shows the drawing, with a mark that is still being made. */
  show(unfinished) {
    const context = this.canvas.getContext("2d");
    context.clearRect(0, 0, this.canvas.width, this.canvas.height);
    put(context, { picture: this.finished.canvas });
    if (unfinished) put(context, unfinished);
  }

  /** The path of the patch of one color around a pixel. Surfaces do not part it. */
  patchAt(x, y) {
    const { width, height } = this.canvas;
    const pixels = this.#pixels(this.#rendered(true));
    const start = Math.min(Math.floor(y), height - 1) * width + Math.min(Math.floor(x), width - 1);
    const taken = new Uint8Array(width * height);
    const isLike = (pixel, channel) => Math.abs(pixels[4 * pixel + channel] - pixels[4 * start + channel]) <= SAME_COLOR;
    const isOpen = (pixel) => taken[pixel] === 0 && isLike(pixel, 0) && isLike(pixel, 1) && isLike(pixel, 2) && isLike(pixel, 3);
    const path = new Path2D();
    for (const pending = [start]; pending.length; ) {
      let left = pending.pop();
      if (!isOpen(left)) continue;
      let right = left + 1;
      while (left % width && isOpen(left - 1)) left--;
      while (right % width && isOpen(right)) right++;
      taken.fill(1, left, right);
      path.rect((left % width) - 1, Math.floor(left / width) - 1, right - left + 2, 3); // over the smoothed edge too
      for (let pixel = left; pixel < right; pixel++) pending.push(pixel - width, pixel + width);
    }
    return path;
  }

  #rendered(flat) {
    const context = scratchContext(this.canvas.width, this.canvas.height);
    for (const mark of this.#marks) put(context, mark, flat);
    return context;
  }

  #pixels(context) {
    return context.getImageData(0, 0, this.canvas.width, this.canvas.height).data;
  }
}
