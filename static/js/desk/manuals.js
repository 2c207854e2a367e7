// Which version of each question's manual this rater has worked with, and what has changed since.

export class Manuals {
  #store;

  constructor(store) {
    this.#store = store;
  }

  /** Nothing has changed for a rater who meets the question for the first time. */
  changesTo({ manual }) {
    const known = this.#store.get(`manual:${manual.wording}`);
    return known ? manual.changes.filter((change) => change.revision > known) : [];
  }

  markRead(card) {
    for (const { manual } of card.answers.filter(({ criteria }) => criteria.length > 0)) {
      const key = `manual:${manual.wording}`;
      if (manual.revision > (this.#store.get(key) ?? 0)) this.#store.set(key, manual.revision);
    }
  }
}
