// What must outlive the tab: unsent ratings, half-rated cards and the rater's pace.

export class Store {
  #prefix;
  #fallback = new Map(); // for a browser that refuses storage, or has run out of it

  constructor(prefix) {
    this.#prefix = `${prefix}:`;
  }

  get isDurable() {
    return this.#fallback.size === 0;
  }

  set(key, value) {
    try {
      localStorage.setItem(this.#prefix + key, JSON.stringify(value));
      this.#fallback.delete(key);
    } catch {
      this.#fallback.set(key, value);
    }
  }

  get(key) {
    return this.#fallback.get(key) ?? attempt(() => JSON.parse(localStorage.getItem(this.#prefix + key)));
  }

  remove(key) {
    this.#fallback.delete(key);
    attempt(() => localStorage.removeItem(this.#prefix + key));
  }

  keys(start) {
    const kept = (attempt(() => Object.keys(localStorage)) ?? [])
      .filter((key) => key.startsWith(this.#prefix))
      .map((key) => key.slice(this.#prefix.length));
    return [...kept, ...this.#fallback.keys()].filter((key) => key.startsWith(start));
  }
}

function attempt(action) {
  try {
    return action();
  } catch {
    return null;
  }
}
