// The editors of stories and schemes: lists whose items can be added, moved and removed.
// The server reads the items in the order of their hidden fields, so nothing is renumbered.

let unsaved = Boolean(document.querySelector("form[data-unsaved]"));
let added = 0;

function add(button) {
  const template = document.getElementById(button.dataset.add);
  const list = template.previousElementSibling;
  const key = `n${Date.now()}${added++}`;
  list.insertAdjacentHTML("beforeend", template.innerHTML.replaceAll(template.dataset.key, key));
  const item = list.lastElementChild;
  const counter = item.querySelector(":scope > * [data-counts]");
  if (counter && !counter.value) counter.value = nextNumber(list, counter);
  (item.querySelector("[data-first]") ?? item.querySelector("input:not([type=hidden])")).focus();
}

function nextNumber(list, counter) {
  const used = [...list.querySelectorAll("[data-counts]")].map((field) => parseInt(field.value));
  return Math.max(Number(counter.dataset.counts), ...used.filter(Number.isFinite).map((n) => n + 1));
}

function move(button) {
  const item = button.closest("[data-item]");
  if (button.dataset.move === "up") item.previousElementSibling?.before(item);
  else item.nextElementSibling?.after(item);
  button.focus();
}

function remove(button) {
  const item = button.closest("[data-item]");
  const isWritten = [...item.querySelectorAll("textarea")].some((field) => field.value);
  if (isWritten && !window.confirm(button.dataset.remove)) return;
  const template = item.parentElement.nextElementSibling;
  item.remove();
  document.querySelector(`[data-add="${template.id}"]`).focus({ preventScroll: true });
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-add], [data-move], [data-remove]");
  if (!button) return;
  unsaved = true;
  if ("add" in button.dataset) add(button);
  else if ("move" in button.dataset) move(button);
  else remove(button);
});

document.addEventListener("input", (event) => {
  if (event.target.closest("form.editor")) unsaved = true;
});
window.addEventListener("submit", (event) => {
  if (!event.defaultPrevented) unsaved = false;
});
window.addEventListener("beforeunload", (event) => {
  if (unsaved) event.preventDefault();
});

// The import preview sends the file anew with each correction.
const file = document.querySelector("[data-previewed]");
// Browsers report no change when a mended file is chosen again under the same name.
file?.addEventListener("click", () => (file.value = ""));
for (const failure of file ? ["htmx:sendError", "htmx:responseError"] : []) {
  document.addEventListener(failure, () => {
    document.getElementById("preview").innerHTML = document.getElementById("not-sent").innerHTML;
  });
}
