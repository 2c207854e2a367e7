// Adjudication by keyboard: a key for each difference, then the reason, then Enter.

const form = document.getElementById("case");
const reason = document.getElementById("reason");
const propose = document.getElementById("propose");
const choices = [...form.querySelectorAll(".choice.differ")];
let current = null;

function mark(choice) {
  current = choice;
  const answer = choice?.closest(".answer") ?? form.querySelector(".answer");
  for (const element of form.querySelectorAll(".current")) element.classList.remove("current");
  choice?.classList.add("current");
  answer.classList.add("current");
  for (const manual of form.querySelectorAll(".manual")) {
    manual.hidden = manual.id !== answer.dataset.manual;
  }
  answer.scrollIntoView({ block: "nearest" });
}

function moveTo(choice) {
  if (!choice) return reason?.focus();
  (choice.querySelector(":checked") ?? choice.querySelector("input")).focus();
  mark(choice);
}

form.addEventListener("focusin", (event) => {
  const choice = event.target.closest(".choice");
  if (choice) mark(choice);
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  // A comment would drop the score that was just chosen.
  const proposes = propose && event.target.matches("input") && form.querySelector(".differ :checked");
  if (event.key === "Enter" && proposes && !event.isComposing) {
    event.preventDefault();
    return form.requestSubmit(propose);
  }
  if (event.target === reason) {
    if (event.key === "Escape") moveTo(current ?? choices[0]);
    return;
  }
  const key = event.key.toLowerCase();
  const place = choices.indexOf(current);
  const level = [...(current?.querySelectorAll("input") ?? [])].find((i) => i.dataset.key === key);
  if (level) {
    level.checked = true;
    moveTo(choices.find((choice) => !choice.querySelector(":checked")));
  } else if (key === "arrowdown") moveTo(choices[place + 1]);
  else if (key === "arrowup") moveTo(choices[Math.max(place - 1, 0)]);
  else if (key === "s") form.requestSubmit(form.elements.later);
  else return;
  event.preventDefault();
});

mark(choices[0] ?? null);
// Who has just written goes on writing: among the scores, a letter would be a shortcut.
if (reason?.autofocus) reason.focus();
else if (choices.length) moveTo(choices.find((choice) => !choice.querySelector(":checked")) ?? choices[0]);

function showLastPost() {
  for (const part of [".answer.current", ".thread > :last-child"]) {
    form.querySelector(part)?.scrollIntoView({ block: "nearest" });
  }
}

document.addEventListener("htmx:afterSettle", showLastPost);
if (form.querySelector(".thread li")) showLastPost();
