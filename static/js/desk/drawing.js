// Puts a card on the page. All text goes in as text, so no answer can become markup.

import { cutAtMarkers } from "./markers.js";

const byId = (id) => document.getElementById(id);
let drawn = { card: null, story: null, answer: null };

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter((child) => child));
  return made;
}

const keyCap = (key) => element("kbd", {}, key.toUpperCase());

export function drawCard(card, actions, changesTo) {
  const { face } = card;
  const current = card.current ?? card.steps[0];
  const isMany = face.answers.length > 1;
  byId("card").classList.toggle("many", isMany);
  if (card !== drawn.card) drawStory(face);
  const changed = face.answers.filter((answer) => changesTo(answer).length > 0);
  byId("card-state").replaceChildren(...badges(card, changed));

  const focused = document.activeElement?.dataset.control;
  byId("answers").replaceChildren(...card.answers.map((a) => answerRow(card, a, current, isMany, actions)));
  if (focused) byId("answers").querySelector(`[data-control="${CSS.escape(focused)}"]`)?.focus();

  if (current.answer !== drawn.answer || current.answer.manual !== drawn.manual) {
    byId("manual").replaceChildren(...manual(card, current.answer, isMany, changesTo(current.answer)));
    byId("announcer").textContent = `${current.answer.question} ${current.answer.text}`;
    if (card !== drawn.card) byId("answers").parentElement.scrollTop = 0;
    // On a small screen, a new story must be read from its top before any answer.
    if (card !== drawn.card && !byId("new-story").hidden) window.scrollTo(0, 0);
    else byId("answers").querySelector(".current").scrollIntoView({ block: "nearest" });
  }
  drawn = { card, story: face.story, answer: current.answer, manual: current.answer.manual };
}

function drawStory(face) {
  byId("story-name").textContent = `${face.test} · ${face.story_id}`;
  byId("new-story").hidden = face.story === drawn.story;
  if (face.story === drawn.story) return;
  Object.assign(byId("story"), { textContent: face.story, lang: face.language });
  byId("story").parentElement.scrollTop = 0;
}

function badges(card, changed) {
  const which = card.face.answers.length > 1 ? `: question ${changed.map((a) => a.question_id).join(", ")}` : "";
  const badge = (kind, text) => element("span", { className: `badge ${kind}` }, text);
  return [
    card.locked && badge("warning", "Locked by the lead: your rating can no longer change"),
    card.rated && !card.locked && badge("accent", "You rated this card. A key changes the rating"),
    changed.length > 0 && badge("warning", `The manual has changed${which}`),
    card.skipped && badge("", "Skipped"),
    card.flagged && badge("warning", card.note ? `Flagged: ${card.note}` : "Flagged"),
  ].filter(Boolean);
}

function answerRow(card, answer, current, isMany, actions) {
  const given = cutAtMarkers(answer, card.face.language).map((piece, at) => (at % 2 ? element("mark", {}, piece) : piece));
  const words = element(
    "div",
    { className: "answer-words", lang: card.face.language },
    element("p", { className: "question" }, answer.question),
    answer.options.length > 0 && element("p", { className: "key" }, answer.options.join(" · ")),
    element("p", { className: answer.text ? "given" : "given none" }, answer.text ? given : "No answer"),
    answer.manual.key &&
      element("p", { className: "key" }, element("b", { lang: "en" }, "Key"), " ", answer.manual.key),
  );
  const criteria = card.criteriaOf(answer);
  const isNamed = criteria.filter((criterion) => !criterion.marker).length > 1;
  const controls = criteria.map((criterion) => {
    const isCurrent = answer === current.answer && criterion === current.criterion;
    const group = element(
      "div",
      { className: `levels${isNamed && !criterion.marker ? " named" : ""}${isNamed && isCurrent ? " current" : ""}` },
      isNamed && !criterion.marker && element("span", {}, criterion.label),
      (criterion.marker ? criterion.levels.slice(1) : criterion.levels).map((level) =>
        levelButton(card, answer, criterion, level, isMany, actions),
      ),
    );
    return Object.assign(group, { role: "group", ariaLabel: `${criterion.label}, question ${answer.question_id}` });
  });
  if (criteria.length === 0 && answer.text) controls.push(element("span", { className: "hint" }, "Not to rate"));
  const className = answer === current.answer ? "answer current" : "answer";
  const row = element("li", { className }, words, element("div", { className: "controls" }, controls));
  if (answer === current.answer) row.ariaCurrent = "step";
  words.addEventListener("click", () => getSelection().isCollapsed && actions.pick(answer));
  return row;
}

function levelButton(card, answer, criterion, level, isMany, actions) {
  const label = criterion.marker ? criterion.label : level.label;
  const button = element(
    "button",
    { type: "button", className: criterion.marker ? "marker" : "", disabled: card.locked },
    keyCap(level.key),
    " ",
    isMany && criterion.marker ? label.split(" ")[0] : label,
  );
  button.ariaPressed = String(card.value(answer, criterion) === level.value);
  button.dataset.control = `${card.id}:${answer.position}:${criterion.name}:${level.value}`;
  button.addEventListener("click", (event) => {
    if (event.detail > 1) return; // the second half of a double click would rate the next card
    if (criterion.marker) actions.toggleMarker(answer, criterion);
    else actions.judge(answer, criterion, level.value);
  });
  return button;
}

function changeNotice(changes) {
  const tags = { kept: "span", added: "ins", removed: "del" };
  const lines = changes.map(({ part, pieces }) =>
    element("p", {}, element("b", {}, part), pieces.flatMap(({ change, text }) => [" ", element(tags[change], {}, text)])),
  );
  return element("div", { className: "notice warning" }, element("p", { className: "eyebrow" }, "Changed since you last rated this question"), lines);
}

function manual(card, answer, isMany, changes) {
  const { guidance, alternatives, examples } = answer.manual;
  const [main, ...others] = card.criteriaOf(answer);
  const levels = [...main.levels].reverse().flatMap((level) => {
    const quoted = (examples[level.value] ?? []).map((example) => element("q", {}, example));
    if (!level.description && !quoted.length) return [];
    return [element("dt", {}, `${level.value} ${level.label}`), element("dd", {}, level.description, quoted)];
  });
  const parts = [
    guidance && element("p", { className: "verbatim" }, guidance),
    alternatives.length > 0 && element("p", {}, element("b", {}, "Also right"), " ", alternatives.join(" · ")),
    levels.length > 0 && element("dl", {}, levels),
    ...[main, ...others].filter((c) => c.description).map((c) => element("p", {}, element("b", {}, c.label), " ", c.description)),
  ].filter(Boolean);
  const { revision } = answer.manual;
  const title = ["Manual", isMany && `question ${answer.question_id}`, revision > 1 && `version ${revision}`].filter(Boolean).join(" · ");
  const fallback = element("p", {}, "An answer is right if it says what the key says, in any words.");
  return [element("p", { className: "eyebrow" }, title), ...(changes.length ? [changeNotice(changes)] : []), ...(parts.length ? parts : [fallback])];
}

export function drawNextSteps(steps) {
  const drawnSteps = JSON.stringify(steps);
  if (byId("next-steps").dataset.steps === drawnSteps) return;
  byId("next-steps").dataset.steps = drawnSteps;
  const rows = steps.map(({ summary, action, url }) =>
    element("p", { className: "actions" }, summary, element("a", { className: "button primary", href: url }, action)),
  );
  byId("next-steps").replaceChildren(...rows);
}

export function drawSchemeKeys(face) {
  const rows = (face?.criteria ?? []).flatMap((criterion) => {
    const levels = criterion.marker ? criterion.levels.slice(1) : criterion.levels;
    const meaning = criterion.marker
      ? `${criterion.label}: press it before the score. Absent unless you do`
      : `${criterion.label}: ${levels.map((level) => level.label.toLowerCase()).join(", ")}`;
    return [element("dt", {}, levels.flatMap((level) => [keyCap(level.key), " "])), element("dd", {}, meaning)];
  });
  byId("scheme-keys").replaceChildren(...rows);
}
