// Correcting how a reply is split: moving the selected words into a story, and swapping a pair.

const whole = document.getElementById("whole");
const say = (text) => (document.getElementById("split-hint").textContent = text);
let selected = "";

// A touch or a move of the focus can clear the selection before the button gets its click.
document.addEventListener("selectionchange", () => {
  const selection = getSelection();
  if (whole?.contains(selection.anchorNode) && whole.contains(selection.focusNode)) {
    selected = selection.getRangeAt(0).toString().trim();
  }
});

document.addEventListener("click", ({ target }) => {
  const taking = target.closest("[data-take]");
  if (taking && !selected) say("First select the story’s words in the reply.");
  if (taking && selected) {
    const field = document.getElementById(taking.dataset.take);
    [field.value, selected] = [selected, ""];
    say(`${field.labels[0].textContent} is changed. Confirm to save it.`);
  }
  if (target.closest("[data-swap]")) {
    const [one, other] = target.closest("fieldset").querySelectorAll("textarea");
    [one.value, other.value] = [other.value, one.value];
    say("Swapped. Confirm to save it.");
  }
});

// Editing a story that is not ticked would otherwise be lost in silence.
document.addEventListener("input", ({ target }) => {
  if (target.matches(".two-stories textarea")) target.parentElement.querySelector("input").checked = true;
});
