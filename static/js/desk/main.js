// The rater's desk: ties the keys, the pile of cards, the server and the page together.

import { drawCard, drawNextSteps, drawSchemeKeys } from "./drawing.js";
import { Outbox } from "./outbox.js";
import { Session } from "./session.js";
import { Store } from "./store.js";
import { Sync } from "./sync.js";

const byId = (id) => document.getElementById(id);
const setup = JSON.parse(byId("setup").textContent);
const store = setup.preview ? { get() {}, set() {}, remove() {}, keys: () => [] } : new Store(setup.storage);
const outbox = new Outbox(store);
const session = new Session(store, (submission) => {
  if (setup.preview) return null;
  queueMicrotask(() => sync.run()); // after the key has had its whole effect
  return outbox.add(submission);
});
const onGone = () => (byId("gone").hidden = false);
const sync = new Sync({ setup, session, outbox, onChange: drawAfterSync, onTrouble: showTrouble, onGone });

const KEYS = {
  a: "allRight", s: "skip", f: "flag", z: "undo", backspace: "undo", "?": "help",
  b: "back", arrowleft: "back", arrowright: "forward", arrowup: "up", arrowdown: "down",
};

const plainActions = {
  judge: (...judgement) => session.judge(...judgement),
  toggleMarker: (...marker) => session.toggleMarker(...marker),
  allRight: () => session.allRight(),
  skip: () => setup.preview || session.skip(),
  undo: () => session.undo(),
  forward: () => session.forward(),
  up: () => session.moveStep(-1),
  down: () => session.moveStep(1),
  pick(answer) {
    const step = session.card.steps.findIndex((candidate) => candidate.answer === answer);
    if (step >= 0) session.card.step = step;
  },
  back() {
    if (session.index > 0 || setup.preview) return session.back();
    sync.fetchEarlier().then(() => session.index > 0 && actions.back());
  },
  flag() {
    if (!session.card) return;
    flagged = session.card;
    byId("note").value = flagged.note;
    byId("unflag").hidden = !flagged.flagged;
    byId("flag-dialog").showModal();
  },
  help() {
    drawSchemeKeys((session.card ?? session.cards.at(-1))?.face);
    byId("help-dialog").showModal();
  },
};
const actions = Object.fromEntries(
  Object.entries(plainActions).map(([name, action]) => [name, (...given) => perform(action, given)]),
);
let flagged = null;
let drawnCard;

function perform(action, given) {
  if (sync.failure === "archived") return;
  const before = session.card;
  action(...given);
  // Of the cards behind, only the one in view is kept up to date.
  if (session.card && session.card !== before && !session.card.isWaiting) sync.refresh();
  byId("gone").hidden = true;
  draw();
}

function actionFor(key) {
  if (Object.hasOwn(KEYS, key)) return actions[KEYS[key]];
  const current = session.card?.current;
  if (!current) return null;
  const { answer, criterion } = current;
  const level = criterion.levels.find((candidate) => candidate.key === key);
  if (level) return () => actions.judge(answer, criterion, level.value);
  const marker = session.card.criteriaOf(answer).find((c) => c.marker && c.levels[1].key === key);
  return marker && (() => actions.toggleMarker(answer, marker));
}

function draw() {
  drawnCard = JSON.stringify(session.card);
  drawSurroundings();
  if (session.card) drawCard(session.card, actions, (answer) => session.manuals.changesTo(answer));
}

// Redrawing the card on every reply would swallow a click that is under way.
function drawAfterSync() {
  if (JSON.stringify(session.card) === drawnCard) drawSurroundings();
  else draw();
}

function drawSurroundings() {
  const { progress } = session;
  const isArchived = sync.failure === "archived";
  const card = isArchived ? null : session.card;
  const unsent = outbox.entries.length;
  const isFinished = !card && sync.isLoaded && progress.waiting <= 0;
  byId("card").hidden = !card;
  byId("archived").hidden = !isArchived;
  byId("finished").hidden = !isFinished || isArchived;
  byId("loading").hidden = Boolean(card) || isFinished || isArchived;
  byId("finished-detail").textContent = finishedDetail(progress, unsent);
  drawNextSteps(sync.nextSteps);
  byId("offline").hidden = sync.failure !== "offline";
  byId("offline-reason").textContent = sync.outage ?? "tomlab cannot reach the server.";
  byId("signed-out").hidden = sync.failure !== "signed-out";
  Object.assign(byId("progress"), { max: progress.rated + progress.waiting || 1, value: progress.rated });
  byId("count").textContent = sync.isLoaded ? progressText(progress) : "";
  const status = setup.preview ? "Preview: nothing is saved" : unsent ? `${unsent} unsaved` : "Saved";
  // A save that takes a moment is not worth interrupting a screen reader.
  byId("saving").ariaLive = sync.failure ? "polite" : "off";
  byId("saving").textContent = unsent && !sync.failure ? "Saving…" : status;
  byId("saving").classList.toggle("unsaved", unsent > 0 && Boolean(sync.failure));

  document.querySelector(".desk-tools").hidden = isArchived;
  const tool = (name) => document.querySelector(`[data-action="${name}"]`);
  tool("allRight").hidden = !card || card.face.answers.length < 2;
  tool("forward").hidden = !card || card.isWaiting;
  tool("undo").disabled = !session.canUndo;
  tool("skip").disabled = !card?.isWaiting || Boolean(setup.preview);
  tool("flag").disabled = !card;
}

function finishedDetail(progress, unsent) {
  if (setup.preview) return "That was the last card of this story.";
  if (unsent) return "Keep this tab open until your last ratings are saved.";
  if (sync.moreMayCome) return "Everything that you rated is saved. More cards may come in this round: they appear here, in a moment or once the others have done their part.";
  if (!progress.rated && sync.nextSteps.length) return "";
  if (!progress.rated) return "When the study’s lead deals you cards, they appear here.";
  return "Everything that you rated is saved. Thank you. Until a rating is locked, you can go back and change it.";
}

function progressText({ rated, waiting }) {
  const done = `${rated.toLocaleString("en")} of ${(rated + waiting).toLocaleString("en")}`;
  if (!waiting || session.secondsLeft === null) return done;
  const minutes = Math.max(Math.round(session.secondsLeft / 60), 1);
  const left = minutes < 90 ? `${minutes} min` : `${(minutes / 60).toFixed(1)} h`;
  return `${done} · about ${left} left`;
}

function showTrouble(text) {
  byId("trouble").firstElementChild.textContent = text;
  byId("trouble").hidden = false;
}

document.addEventListener("keydown", (event) => {
  if (document.querySelector("dialog[open]") || event.altKey) return;
  const key = event.key.toLowerCase();
  if ((event.ctrlKey || event.metaKey) && key !== "z") return;
  // The arrows scroll the story or the manual while one of those has the focus.
  if (/^arrow(up|down)$/.test(key) && event.target.matches("[role=region]:focus-visible")) return;
  const act = actionFor(key);
  if (!act) return;
  event.preventDefault();
  // A key that is held down must not rate cards that nobody has read.
  if (!event.repeat || key.startsWith("arrow")) act();
});

for (const button of document.querySelectorAll("[data-action]")) {
  const { action } = button.dataset;
  const leavesTheCard = action === "allRight" || action === "skip";
  button.addEventListener("click", (event) => (leavesTheCard && event.detail > 1) || actions[action]());
}
byId("trouble").lastElementChild.addEventListener("click", () => (byId("trouble").hidden = true));
byId("note").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  event.target.form.querySelector("button").click();
});
byId("flag-dialog").addEventListener("submit", ({ submitter }) => {
  if (submitter.value) session.flag(flagged, submitter.value === "flag", byId("note").value.trim());
  draw();
});
window.addEventListener("online", () => sync.refresh());
window.addEventListener("focus", () => sync.refresh());
window.addEventListener("beforeunload", (event) => {
  const isAtRisk = sync.failure === "offline" || !store.isDurable;
  if (isAtRisk && outbox.entries.length) event.preventDefault();
});

if (setup.preview) {
  const untouched = { revision: 0, rated: false, locked: false, ratings: [], flagged: false, note: "" };
  const samples = setup.preview.map((face, id) => ({ id, face, ...untouched }));
  session.progress.waiting = samples.length;
  session.deal(samples);
  sync.isLoaded = true;
} else {
  sync.run();
}
draw();
