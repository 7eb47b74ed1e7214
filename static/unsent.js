// A form marked data-keep holds what was typed in it when the page is loaded again in the same tab: after a comment, on
// another variant, or on the way back from a file. The mark's value names the form and its writer.

for (const form of document.querySelectorAll("form[data-keep]")) {
  const key = `unsent:${form.dataset.keep}`;
  const fields = [...form.querySelectorAll("textarea, [type=radio], [type=checkbox]")];
  const kept = JSON.parse(sessionStorage.getItem(key));

  for (const field of kept ? fields : []) {
    if (field.matches("textarea")) field.value = kept[field.name] ?? "";
    else field.checked = kept[field.name] === field.value;
  }
  if (fields.some((field) => field.matches("textarea") && field.value)) form.closest("details")?.setAttribute("open", "");

  form.addEventListener("input", () => {
    const filled = fields.filter((field) => field.matches("textarea, :checked"));
    sessionStorage.setItem(key, JSON.stringify(Object.fromEntries(filled.map(({ name, value }) => [name, value]))));
  });
  // A ballot outlasts its own buttons, since Skip and a refused vote both lead back to it.
  if ("reusable" in form.dataset) form.addEventListener("submit", () => sessionStorage.removeItem(key));
}
