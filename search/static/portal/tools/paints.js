// The row of colors (tools/paints.html).

/** Calls `picked` with each color that the visitor picks. Returns a function that gives the present one. */
export function offerPaints(form, picked = () => {}) {
  const buttons = form.querySelectorAll(".paints button");
  const other = form.querySelector(".paints [type=color]");
  const mark = () => buttons.forEach((button) => (button.ariaPressed = String(button.value === other.value)));

  function pick(color) {
    other.value = color;
    mark();
    picked(color);
  }

  for (const button of buttons) {
    button.style.background = button.value;
    button.addEventListener("click", () => pick(button.value));
  }
  other.addEventListener("change", () => pick(other.value));
  mark();
  return () => other.value;
}
