// The sliders for color, texture and shape (regions/weights.html).

/** Returns a function that gives a clause's `weights`, and throws if all are 0. */
export function offerWeights(form, clause) {
  const root = form.querySelector(".sliders");
  const sliders = [...root.elements];
  const given = sliders.map(({ name }) => clause?.weights?.[name] ?? 1);
  const scale = Math.min(sliders[0].max / Math.max(...given), 1); // only the ratios matter
  sliders.forEach((slider, index) => (slider.value = given[index] * scale));

  return () => {
    const values = sliders.map((slider) => slider.valueAsNumber);
    if (!values.some(Boolean)) throw new Error(root.dataset.missing);
    if (values.every((value) => value === 1)) return undefined;
    return Object.fromEntries(sliders.map(({ name }, index) => [name, values[index]]));
  };
}
