// Keeps the server and the desk in step: sends the outbox in order, and keeps cards ahead.

import { ask } from "./server.js";

const CARDS_AHEAD = 25; // enough to go on rating through a short outage
const RETRY_MS = 3000;
const IDLE_MS = 20_000;
const NOT_COUNTED = {
  locked: "A card had already been locked, so your earlier rating of it stands. The change is on record.",
  stale: "A card had been changed in another window, or handed to someone else, so what you just sent does not count. It is on record.",
};

export class Sync {
  failure = null; // "offline" or "signed-out" while that lasts
  isLoaded = false;
  nextSteps = []; // what else waits for the rater, once no card does
  #needsRefresh = true;
  #isBusy = false;
  #timer;
  #earlierOffset = 0;

  constructor({ setup, session, outbox, onChange, onTrouble }) {
    Object.assign(this, { setup, session, outbox, onChange, onTrouble });
  }

  async run() {
    if (this.#isBusy) return;
    this.#isBusy = true;
    clearTimeout(this.#timer);
    try {
      do {
        const [entry] = this.outbox.entries;
        const failure = await (entry ? this.#send(entry.submission) : this.#refresh());
        this.failure = failure ?? null;
        this.onChange();
      } while (!this.failure && (this.outbox.entries.length || this.#needsRefresh));
    } finally {
      this.#isBusy = false;
      // With an empty desk, look now and then for a new round.
      if (this.failure || !this.session.card) {
        this.#timer = setTimeout(() => this.run(), this.failure ? RETRY_MS : IDLE_MS);
      }
    }
  }

  async #send(submission) {
    const ahead = this.session.cards.filter((card) => card.isWaiting).map((card) => card.id);
    const have = [...ahead, ...this.outbox.cardIds.slice(1)].slice(0, 500);
    const want = this.isLoaded ? Math.max(CARDS_AHEAD - ahead.length, 0) : 0;
    const body = { ...submission, have, want, user: this.setup.user };
    const { data, failure, problems } = await ask(`${this.setup.api}submissions/`, body);
    if (failure && failure !== "refused") return failure;
    this.outbox.remove(submission);
    const trouble = problems ? `A rating was not accepted: ${problems.join(" ")}` : NOT_COUNTED[data.outcome];
    if (trouble) {
      this.session.forget(submission.card);
      this.#needsRefresh = true;
      this.onTrouble(trouble);
    }
    this.#deal(data?.cards ?? []);
    if (!this.session.card) this.#needsRefresh = true;
  }

  async #refresh() {
    const { data, failure } = await ask(`${this.setup.api}?count=${CARDS_AHEAD}`);
    if (failure) return failure === "refused" ? "offline" : failure;
    this.#needsRefresh = this.outbox.entries.length > 0; // a key pressed meanwhile outdates it
    if (this.#needsRefresh) return;
    this.session.progress = data.progress;
    this.nextSteps = data.next_steps;
    this.#deal(data.cards);
    this.isLoaded = true;
  }

  #deal(cards) {
    const unsent = this.outbox.cardIds;
    this.session.deal(cards.filter((card) => !unsent.includes(card.id)));
  }

  /** Fetch cards rated before this visit, until there is one to go back to. */
  async fetchEarlier() {
    while (this.session.index === 0) {
      const { data } = await ask(`${this.setup.api}rated/?offset=${this.#earlierOffset}`);
      if (!data?.cards.length) return;
      this.#earlierOffset += data.cards.length;
      this.session.addEarlier(data.cards);
    }
  }
}
