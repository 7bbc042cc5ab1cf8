// The sketch's texture swatches. Each gives the relief, from -1 to 1, of a tile that repeats without a seam.
import { scratchContext } from "./pictures.js";

const TILE = 240;

function scatter(column, row) {
  const wave = Math.sin(column * 127.1 + row * 311.7) * 43758.5453;
  return 2 * (wave - Math.floor(wave)) - 1;
}

/** Smooth noise whose blobs are `width` by `height` pixels; both must divide the tile. */
function noise(x, y, width, height = width) {
  const [column, row] = [Math.floor(x / width), Math.floor(y / height)];
  const corner = (right, below) => scatter((column + right) % (TILE / width), (row + below) % (TILE / height));
  const mix = (from, to, share) => from + (to - from) * share;
  const along = (below) => mix(corner(0, below), corner(1, below), x / width - column);
  return mix(along(0), along(1), y / height - row);
}

const wave = (position, period) => Math.sin((2 * Math.PI * position) / period);
const isMortar = (x, y) => y % 12 < 2 || (x + 15 * Math.floor(y / 12)) % 30 < 2;

const RELIEFS = {
  plain: () => 0,
  grain: (x, y) => 0.3 * noise(x, y, 2) + 0.15 * noise(x, y, 6),
  grass: (x, y) => 0.45 * noise(x, y, 2, 6) + 0.25 * noise(x, y, 6) + 0.15 * noise(x, y, 20, 12),
  leaves: (x, y) => 0.7 * noise(x, y, 3) + 0.7 * noise(x, y, 8) + 0.4 * noise(x, y, 20),
  ripples: (x, y) => 0.35 * noise(x, y, 16, 3) + 0.25 * noise(x, y, 48, 8),
  bricks: (x, y) => (isMortar(x, y) ? 0.7 : -0.15) + 0.25 * noise(x, y, 4),
  stripes: (x) => 0.7 * wave(x, 12),
  dots: (x, y) => wave(x, 16) * wave(y, 16),
};

/** A canvas with one tile of a surface, whose mean color is "#rrggbb". */
export function surfaceTile(name, color) {
  const channels = color.match(/\w\w/g).map((digits) => parseInt(digits, 16));
  const image = new ImageData(TILE, TILE);
  for (let pixel = 0; pixel < TILE * TILE; pixel++) {
    const relief = RELIEFS[name](pixel % TILE, Math.floor(pixel / TILE));
    channels.forEach((value, channel) => (image.data[4 * pixel + channel] = value + relief * (35 + value / 4)));
    image.data[4 * pixel + 3] = 255;
  }
  const context = scratchContext(TILE, TILE);
  context.putImageData(image, 0, 0);
  return context.canvas;
}
