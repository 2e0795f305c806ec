
/** Counts the ticks, filters the suspects, and saves the ticked ones for `dslint fix --accept`. */
function startReview(form) {
  const ticked = () => new FormData(form).getAll("accept");
  let saved = "";
  const update = () => {
    const { rule, save } = form.elements;
    for (const card of form.querySelectorAll(".suspect")) card.hidden = Boolean(rule.value) && card.dataset.rule !== rule.value;
    form.elements.ticked.value = `${ticked().length} ticked`;
    save.disabled = !ticked().length;
  };
  form.addEventListener("input", update);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    saved = ticked().join();
    const text = `{${form.dataset.header}, "accepted": [\n${ticked().join(",\n")}\n]}\n`;
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
    link.download = "accepted.json";
    link.click();
  });
  addEventListener("pageshow", update); // going back restores the form
  // The page's history entry outlasts a reload. Each link within the page makes a new one.
  for (const type of ["change", "hashchange"]) addEventListener(type, () => history.replaceState(ticked(), ""));
  for (const box of form.querySelectorAll("[name=accept]")) box.checked = Boolean(history.state?.includes(box.value));
  addEventListener("beforeunload", (event) => ticked().join() !== saved && event.preventDefault());
  update();
}

if (document.forms.review) startReview(document.forms.review);
