// Edge density and orientation by place.
import { paintGrid } from "./grid.js";

function hatching({ density = 0.5, orientation }) {
  const gap = Math.round(18 - 15 * density);
  // A gradient's angle is that of its axis, clockwise from straight up; the lines lie across it.
  const lines = (angle) => `repeating-linear-gradient(${-angle}deg, #444 0 1px, transparent 1px ${gap}px)`;
  if (density < 0.15) return "#ddd8cf";
  return `${orientation === undefined ? [lines(30), lines(120)] : lines(orientation)}, #ddd8cf`;
}

export function setUp(form, clause) {
  const { density, orientation } = form.elements;
  const brush = () => ({
    density: Number(density.value),
    orientation: orientation.value === "" ? undefined : Number(orientation.value),
  });
  const cells = paintGrid(form, clause, brush, hatching);
  return () => ({ type: "texture", ...cells() });
}
