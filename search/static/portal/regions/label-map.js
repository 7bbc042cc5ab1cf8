// A picture's regions, read from its regions.png, and drawn over it.
import { loadPicture, scratchContext } from "./pictures.js";

const SIDE = 672;
const GREY_STEP = 10; // region n is grey level 10 n, and black is no region
const LINE = 3;
const [RED, WHITE, HOVERED, FAINT, DIMMED] = [[255, 42, 26, 255], [255, 255, 255, 255], [255, 255, 255, 80], [255, 255, 255, 70], [0, 0, 0, 90]];

/** `regions` holds each one's number (from 1), its share of the picture, and the point deepest inside it. */
export class LabelMap {
  static async load(url) {
    return new LabelMap(await loadPicture(url));
  }

  constructor(picture) {
    const zoom = SIDE / Math.max(picture.width, picture.height);
    [this.width, this.height] = [picture.width, picture.height].map((side) => Math.ceil(side * zoom));
    const context = scratchContext(this.width, this.height);
    context.imageSmoothingEnabled = false;
    context.drawImage(picture, 0, 0, this.width, this.height);
    const { data } = context.getImageData(0, 0, this.width, this.height);
    this.labels = new Uint8Array(this.width * this.height).map((_, pixel) => Math.round(data[4 * pixel] / GREY_STEP));
    this.depths = this.#measureDepths();
    this.regions = this.#listRegions();
  }

  at([x, y]) {
    const [column, row] = [[x, this.width], [y, this.height]].map(([share, side]) => Math.min(Math.floor(share * side), side - 1));
    return this.labels[row * this.width + column];
  }

  /** Outlines the regions in the set `picked` in red, dims the others, and lights up the one `hovered`. */
  draw(canvas, picked, hovered) {
    const image = new ImageData(this.width, this.height);
    const pixels = new Uint32Array(image.data.buffer);
    const inks = [];
    for (const { number } of this.regions) {
      const [isPicked, isHovered] = [picked.has(number), number === hovered];
      const inside = isHovered ? HOVERED : !isPicked && picked.size ? DIMMED : [0, 0, 0, 0];
      const line = isPicked ? [RED, RED, RED, WHITE] : isHovered ? [WHITE, WHITE, DIMMED, inside] : [FAINT, inside, inside, inside];
      inks[number] = new Uint32Array(Uint8Array.from([...line, inside].flat()).buffer);
    }
    this.labels.forEach((number, pixel) => (pixels[pixel] = inks[number]?.[Math.min(this.depths[pixel], LINE + 1)]));
    Object.assign(canvas, { width: this.width, height: this.height }).getContext("2d").putImageData(image, 0, 0);
  }

  /** Each pixel's steps to the edge of its region, by one sweep forward and one back. */
  #measureDepths() {
    const { labels, width } = this;
    const depths = new Uint16Array(labels.length).fill(SIDE);
    for (const way of [1, -1]) {
      for (let pixel = way > 0 ? 0 : labels.length - 1; pixel in labels; pixel += way) {
        const through = (other) => (labels[other] === labels[pixel] ? depths[other] + 1 : 0);
        const startsRow = pixel % width === (way > 0 ? 0 : width - 1);
        depths[pixel] = Math.min(depths[pixel], startsRow ? 0 : through(pixel - way), through(pixel - way * width));
      }
    }
    return depths;
  }

  #listRegions() {
    const [areas, deepest] = [[], []];
    this.labels.forEach((number, pixel) => {
      areas[number] = (areas[number] ?? 0) + 1;
      if (!(this.depths[deepest[number]] >= this.depths[pixel])) deepest[number] = pixel;
    });
    const pointOf = (pixel) => [((pixel % this.width) + 0.5) / this.width, (Math.floor(pixel / this.width) + 0.5) / this.height];
    return deepest
      .map((pixel, number) => ({ number, share: areas[number] / this.labels.length, point: pointOf(pixel) }))
      .filter(({ number }) => number);
  }
}
