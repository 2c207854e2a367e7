// The preview of an upload.
const form = document.getElementById("preview");
const uses = document.getElementById("uses")?.content;

// A survey can have hundreds of columns and a test hundreds of questions, so each list of uses is
// filled only when it is wanted.
function fill(select) {
  if (!select?.matches("select[data-uses]")) return;
  delete select.dataset.uses;
  const current = select.options[0];
  select.replaceChildren(uses.cloneNode(true));
  if (![...select.options].some((option) => option.value === current.value)) select.prepend(current);
  select.value = current.value;
}

function markChanged() {
  form.elements.update.classList.add("primary");
  if (form.elements.store) form.elements.store.hidden = true;
}

// After one column is given a question, the unused ones after it usually follow in order.
function offerToContinue(select) {
  form.querySelector("[data-continue]")?.remove();
  if (!/^answer:[^#]/.test(select.value)) return;
  const all = [...select.closest("table").querySelectorAll("select")];
  const taken = new Set(all.map((other) => other.value));
  const questions = [...select.selectedOptions[0].parentElement.children].map((option) => option.value);
  const pairs = [];
  for (const [step, other] of all.slice(all.indexOf(select) + 1).entries()) {
    const question = questions[questions.indexOf(select.value) + step + 1];
    const isFree = other.value === "ignore" && (other.matches("[data-uses]") || other.length > 2);
    if (!question || taken.has(question) || !isFree) break;
    pairs.push([other, question]);
  }
  if (!pairs.length) return;
  const button = Object.assign(document.createElement("button"), { type: "button", className: "small" });
  button.textContent = `Match the next ${pairs.length === 1 ? "column" : `${pairs.length} columns`} in order`;
  button.dataset.continue = "";
  button.addEventListener("click", () => {
    for (const [other, question] of pairs) {
      fill(other);
      other.value = question;
      other.closest("tr").classList.remove("unused");
    }
    button.remove();
    select.focus();
  });
  select.after(button);
}

if (form) {
  for (const type of ["focusin", "pointerdown"]) form.addEventListener(type, (event) => fill(event.target));
  form.addEventListener("input", ({ target }) => {
    if (target.name !== "encoding_confirmed") markChanged();
  });
  form.addEventListener("change", ({ target }) => {
    if (!target.matches(".mapping select")) return;
    target.closest("tr").classList.toggle("unused", target.value === "ignore");
    offerToContinue(target);
  });
}
