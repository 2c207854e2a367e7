// Keys for a page that shows one card: a key presses whatever has it as its data-key.

const isOpen = (input) => input.type !== "radio" || input.validity.valueMissing;

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const key = event.key.toLowerCase();
  if (key === "enter" && event.target.closest("a, button, summary")) return;
  // Criteria may share their keys, so a key goes to the first that has no value yet.
  const control = [...document.querySelectorAll("[data-key]")].find((c) => c.dataset.key === key && isOpen(c));
  if (!control) return;
  event.preventDefault();
  control.click();
  const form = control.closest("[data-submit-when-complete]");
  if (form && control.type === "radio" && form.checkValidity()) form.requestSubmit();
});
