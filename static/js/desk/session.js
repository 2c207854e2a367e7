// The rater's pile of cards, and what each key does to it. Knows nothing of the page or network.

import { Card } from "./card.js";
import { Manuals } from "./manuals.js";

const LONGEST_CARD_SECONDS = 300; // beyond that, the rater was away
const PACE_SAMPLE = 30;

export class Session {
  cards = []; // behind, in view and ahead
  index = 0; // cards.length when none is in view
  progress = { rated: 0, waiting: 0 };
  #undoable = [];
  #shownAt = performance.now();
  #store;
  #send;

  constructor(store, send) {
    this.#store = store;
    this.#send = send;
    this.manuals = new Manuals(store);
  }

  get card() {
    return this.cards[this.index];
  }

  get canUndo() {
    return this.#undoable.length > 0;
  }

  get secondsLeft() {
    const pace = this.#store.get("pace") ?? [];
    if (pace.length < 3) return null;
    return (pace.reduce((sum, seconds) => sum + seconds) / pace.length) * this.progress.waiting;
  }

  // Cards from the server

  /** Add waiting cards to the end of the pile. Those that wait in it already keep their place. */
  deal(dealt) {
    const inView = this.card;
    for (const data of dealt) {
      const known = this.cards.find((card) => card.id === data.id);
      const card = known ?? new Card(data);
      const keepsItsPlace = known?.isWaiting;
      this.#update(card, data);
      if (keepsItsPlace) continue;
      Object.assign(card, { skipped: false, step: Math.max(card.openStep(), 0) });
      this.cards = [...this.cards.filter((other) => other !== card), card];
    }
    if (inView) this.index = this.cards.indexOf(inView);
    else this.#toNextWaiting();
  }

  /** Make the pile agree with the server: `due` heads the queue, and `shown` is the card in view, or null. */
  reconcile(due, shown) {
    const inView = this.card;
    for (const card of this.cards.filter((held) => held.isWaiting && held !== inView)) {
      if (!due.some((data) => data.id === card.id)) this.forget(card.id);
    }
    this.deal(due);
    if (shown) this.#update(inView, shown);
    else if (inView) this.forget(inView.id);
  }

  #update(card, data) {
    if (card.revision !== data.revision) this.#dropUndo(card.id); // it was changed in another window
    card.update(data);
    if (!card.rated) card.values = this.#store.get(`draft:${card.id}`) ?? {};
    if (!card.current) card.step = 0;
  }

  #dropUndo(id) {
    this.#undoable = this.#undoable.filter((before) => before.card.id !== id);
  }

  addEarlier(lastFirst) {
    const unknown = lastFirst.filter((data) => !this.cards.some((card) => card.id === data.id));
    this.cards.unshift(...unknown.reverse().map((data) => new Card(data)));
    this.index += unknown.length;
  }

  /** Drop a card on which the server knows better. If it still waits, it will be dealt again. */
  forget(id) {
    const inView = this.card;
    this.cards = this.cards.filter((card) => card.id !== id);
    this.#dropUndo(id);
    if (inView && inView.id !== id) this.index = this.cards.indexOf(inView);
    else this.#toNextWaiting();
  }

  // Judging

  judge(answer, criterion, value) {
    const card = this.#change();
    if (!card) return;
    const wasRated = card.rated;
    card.set(answer, criterion, value);
    const here = card.steps.findIndex((step) => step.answer === answer && step.criterion === criterion);
    this.#commit(card);
    if (!card.isComplete) card.step = card.openStep(here);
    else if (wasRated && here + 1 < card.steps.length) card.step = here + 1;
    else this.#toNextWaiting();
  }

  toggleMarker(answer, criterion) {
    const card = this.#change();
    if (!card) return;
    const [absent, present] = criterion.levels.map((level) => level.value);
    card.set(answer, criterion, card.value(answer, criterion) === present ? absent : present);
    this.#commit(card);
  }

  allRight() {
    if (!this.card || this.card.face.answers.length < 2 || this.card.isComplete) return;
    const card = this.#change();
    const main = card.face.criteria[0];
    // Only what is in view: a right gate may uncover follow-ups that the rater has not read.
    for (const { answer, criterion } of card.steps) {
      if (criterion === main && card.value(answer, main) === undefined) {
        card.set(answer, main, main.levels.at(-1).value);
      }
    }
    this.#commit(card);
    if (card.isComplete) this.#toNextWaiting();
    else card.step = card.openStep();
  }

  skip() {
    if (!this.card?.isWaiting) return;
    const card = this.#change();
    card.skipped = true;
    this.#submit(card, "skip");
    this.#toNextWaiting();
  }

  flag(card, flagged, note) {
    Object.assign(card, { flagged, note: flagged ? note : "" });
    this.#submit(card, "note");
  }

  undo() {
    const before = this.#undoable.pop();
    if (!before) return;
    const { card, values, step } = before;
    this.#show(this.cards.indexOf(card));
    if (card.locked) return;
    Object.assign(card, { values, step, skipped: false });
    this.#commit(card);
  }

  // Moving

  moveStep(by) {
    const card = this.card;
    if (card) card.step = Math.min(Math.max(card.step + by, 0), card.steps.length - 1);
  }

  back() {
    if (this.index > 0) this.#show(this.index - 1, 0);
  }

  forward() {
    if (this.card && !this.card.isWaiting) {
      if (this.index + 1 < this.cards.length) this.#show(this.index + 1);
      else this.#toNextWaiting();
    }
  }

  #toNextWaiting() {
    const next = this.cards.findIndex((card) => card.isWaiting);
    this.#show(next < 0 ? this.cards.length : next);
  }

  #show(index, step) {
    this.index = index;
    this.#shownAt = performance.now();
    if (this.card && step !== undefined) this.card.step = step;
  }

  // Saving

  #change() {
    const card = this.card;
    if (!card || card.locked) return null;
    this.#undoable.push({ card, values: card.values, step: card.step });
    return card;
  }

  /** Make the server agree with the screen: a whole card is rated, any other is not. */
  #commit(card) {
    const wasRated = card.rated;
    card.rated = card.isComplete;
    if (card.rated) {
      card.skipped = false;
      this.#submit(card, "rate", { ratings: card.judgements(), ...this.#timing(wasRated) });
      this.#store.remove(`draft:${card.id}`);
      this.manuals.markRead(card);
    } else {
      this.#store.set(`draft:${card.id}`, card.values);
      if (wasRated) this.#submit(card, "withdraw");
    }
    this.progress.rated += card.rated - wasRated;
    this.progress.waiting -= card.rated - wasRated;
  }

  #timing(isRevision) {
    const seconds = Math.round((performance.now() - this.#shownAt) / 100) / 10;
    if (!isRevision && seconds < LONGEST_CARD_SECONDS) {
      this.#store.set("pace", [...(this.#store.get("pace") ?? []), seconds].slice(-PACE_SAMPLE));
    }
    return { seconds };
  }

  #submit(card, action, more = {}) {
    const manuals = Object.fromEntries(card.face.answers.map((a) => [a.position, a.manual.revision]));
    const { id, flagged, note, lastSent } = card;
    const basis = { based_on: card.revision++, follows: lastSent };
    card.lastSent = this.#send({ card: id, action, ...basis, flagged, note, manuals, ...more });
  }
}
