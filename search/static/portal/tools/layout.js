// Colors by place.
import { paintGrid } from "./grid.js";
import { offerPaints } from "./paints.js";

export function setUp(form, clause) {
  const color = offerPaints(form, () => (form.elements.erase.checked = false));
  const cells = paintGrid(form, clause, () => ({ color: color() }), (cell) => cell.color);
  return () => ({ type: "color_layout", ...cells() });
}
