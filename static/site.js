// Small conveniences on signed-in pages. Every page can be read without them.

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const input = button.previousElementSibling;
  input.select();
  await navigator.clipboard.writeText(input.value);
  button.textContent = "Copied";
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// A log that is still being written shows its end.
document.addEventListener("htmx:afterSettle", () => {
  for (const log of document.querySelectorAll("[hx-get] > .log")) log.scrollTop = log.scrollHeight;
});
