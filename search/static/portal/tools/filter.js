// Catalogue facts.
export function setUp(form, clause = {}) {
  for (const field of form.querySelectorAll("[name]")) field.value = clause[field.name] ?? "";

  return () => {
    const edited = { ...clause, type: "filter" };
    for (const [name, value] of new FormData(form)) {
      if (value.trim()) edited[name] = value.trim();
      else delete edited[name];
    }
    if (edited.creator !== clause.creator || edited.rights !== clause.rights) delete edited.exact;
    if (Object.keys(edited).length === 1) throw new Error(form.querySelector(".fields").dataset.missing);
    return edited;
  };
}
