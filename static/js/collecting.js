// The forms for connections and for asking models.

function followPreset(form) {
  const presets = JSON.parse(document.getElementById("presets").textContent);
  const fields = form.elements;
  let chosen = presets[fields.preset.value];
  const showFields = () => {
    for (const group of form.querySelectorAll("[data-kinds]")) {
      group.hidden = !group.dataset.kinds.split(" ").includes(chosen.kind);
    }
  };
  fields.preset.addEventListener("change", () => {
    const before = chosen;
    chosen = presets[fields.preset.value];
    // What was typed stays; what the last preset filled in gives way.
    const fill = (field, property) => {
      if (!field.value || field.value === String(before[property])) field.value = chosen[property];
    };
    fill(fields.name, "title");
    fill(fields.address, "address");
    fill(fields.key_variable, "key_variable");
    fill(fields.concurrency, "concurrency");
    showFields();
  });
  showFields();
}

const namesIn = (field) => field.value.split(/[,;]/).map((name) => name.trim()).filter(Boolean);

function followGrid(form) {
  const suggestions = form.querySelectorAll("[data-names]");
  const fieldOf = (button) => document.getElementById(button.dataset.names);
  const update = () => {
    const chosen = new FormData(form);
    const languages = chosen.getAll("languages");
    for (const group of form.querySelectorAll("[data-asking]")) {
      group.hidden = chosen.get("asking") !== group.dataset.asking;
    }
    for (const group of form.querySelectorAll("[data-shuffle]")) group.hidden = !chosen.has("shuffle");
    for (const group of form.querySelectorAll("[data-language]")) {
      group.hidden = !languages.includes(group.dataset.language);
    }
    for (const button of suggestions) {
      button.ariaPressed = String(namesIn(fieldOf(button)).includes(button.textContent));
    }
  };
  for (const button of suggestions) {
    button.addEventListener("click", () => {
      const field = fieldOf(button);
      const names = new Set(namesIn(field));
      if (!names.delete(button.textContent)) names.add(button.textContent);
      field.value = [...names].join(", ");
      field.dispatchEvent(new Event("input", { bubbles: true }));
    });
  }
  form.addEventListener("input", update);
  update();
}

function followConditions(list) {
  const form = list.closest("form");
  const add = document.getElementById("add-condition");
  const changed = () => form.dispatchEvent(new Event("input", { bubbles: true }));
  let key = Date.now();
  add.addEventListener("click", () => {
    const blank = document.getElementById("blank-condition").innerHTML;
    list.insertAdjacentHTML("beforeend", blank.replaceAll("__key__", key++));
    list.lastElementChild.querySelector("input[type=text]").focus();
    changed();
  });
  list.addEventListener("click", ({ target }) => {
    if (!target.matches("[data-remove-condition]")) return;
    target.closest("fieldset").remove();
    add.focus();
    changed();
  });
}

// <button data-busy="Testing…"> says so while the next page is on its way.
document.addEventListener("submit", ({ submitter, defaultPrevented }) => {
  if (!submitter?.dataset.busy || defaultPrevented) return;
  const label = submitter.textContent;
  submitter.textContent = submitter.dataset.busy;
  window.addEventListener("pageshow", () => (submitter.textContent = label), { once: true });
});

const connectionForm = document.getElementById("connection-form");
if (connectionForm) followPreset(connectionForm);
const gridForm = document.getElementById("grid-form");
if (gridForm) followGrid(gridForm);
const conditions = document.getElementById("conditions");
if (conditions) followConditions(conditions);
