// The desk's keys, for a page that shows one card as a form. Any other key presses whatever has
// it as its data-key.

const inputs = [...document.querySelectorAll(".answer input")];
const steps = [...document.querySelectorAll(".answer fieldset:has([type=radio])")];
const isOpen = (step) => !step.querySelector(":checked");
const states = []; // after each change, to undo it
let current;

function moveTo(step) {
  if (!step) return;
  current = step;
  for (const element of document.querySelectorAll(".current")) element.classList.remove("current");
  for (const element of [step, step.closest(".answer")]) element.classList.add("current");
}

function changed(step) {
  states.push({ checked: inputs.map((input) => input.checked), step });
  moveTo(isOpen(step) ? step : (steps.slice(steps.indexOf(step)).find(isOpen) ?? steps.find(isOpen) ?? step));
}

function undo() {
  if (states.length < 2) return;
  moveTo(states.pop().step);
  inputs.forEach((input, at) => (input.checked = states.at(-1).checked[at]));
}

function allRight() {
  const open = steps.filter((step) => "main" in step.dataset && isOpen(step));
  for (const step of open) [...step.querySelectorAll("input")].at(-1).checked = true;
  if (open.length) changed(open[0]);
}

/** Answers and criteria share their keys, so a key goes to those that are current. */
function controlFor(key) {
  const controls = [
    ...(current?.querySelectorAll("input") ?? []),
    ...(current?.closest(".answer").querySelectorAll("[type=checkbox]") ?? []),
    ...document.querySelectorAll("[data-key]:not(input)"),
  ];
  return controls.find((control) => control.dataset.key === key);
}

function press(control) {
  control.click();
  const form = control.closest("[data-submit-when-complete]");
  if (form && control.type === "radio" && form.checkValidity()) form.requestSubmit();
}

const KEYS = new Map([
  ["z", undo],
  ["backspace", undo],
  ["a", allRight],
  ["arrowup", () => moveTo(steps[steps.indexOf(current) - 1])],
  ["arrowdown", () => moveTo(steps[steps.indexOf(current) + 1])],
]);

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const key = event.key.toLowerCase();
  if (key === "enter" && event.target.closest("a, button, summary")) return;
  // The arrows scroll the story or the manual, or choose a level, while one of those has the focus.
  if (key.startsWith("arrow") && (steps.length < 2 || event.target.matches(":focus-visible"))) return;
  const control = controlFor(key);
  if (control) press(control);
  else if (current && KEYS.has(key)) KEYS.get(key)();
  else return;
  event.preventDefault();
  if (steps.length > 1) current.scrollIntoView({ block: "nearest" });
});

document.addEventListener("change", ({ target }) => {
  const ofAnswer = steps.filter((step) => step.closest(".answer").contains(target));
  const step = ofAnswer.find((one) => one.contains(target)) ?? ofAnswer.find(isOpen) ?? ofAnswer[0];
  if (step) changed(step);
});
for (const [id, action] of [["undo", undo], ["all-right", allRight]]) {
  document.getElementById(id)?.addEventListener("click", (event) => {
    action();
    if (event.detail) event.currentTarget.blur(); // or Enter would press it again
  });
}

if (steps.length) changed(steps[0]);
