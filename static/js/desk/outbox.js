// Submissions wait here, in order and on disk, until the server has acknowledged them.
// Each has an id of its own, so sending one twice (a lost reply, a second tab) does no harm.

const PREFIX = "outbox:";

export class Outbox {
  #store;

  constructor(store) {
    this.#store = store;
  }

  /** Oldest first. A key for each, so that two tabs never overwrite each other's. */
  get entries() {
    const entries = this.#store.keys(PREFIX).map((key) => this.#store.get(key));
    return entries.filter(Boolean).sort((a, b) => a.place - b.place);
  }

  /** Returns the id that the submission is given. */
  add(submission) {
    const place = (this.entries.at(-1)?.place ?? 0) + 1;
    const id = randomId();
    this.#store.set(PREFIX + id, { place, submission: { ...submission, id } });
    return id;
  }

  remove(submission) {
    this.#store.remove(PREFIX + submission.id);
  }

  get cardIds() {
    return this.entries.map((entry) => entry.submission.card);
  }
}

// crypto.randomUUID is missing on plain HTTP, which a lab's own network may well use.
function randomId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
