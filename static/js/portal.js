// Saves a participant's answers as they type. Without it, each page is saved when it is sent.

const PAUSE_MS = 600;
const LONGEST_WAIT_MS = 4000; // someone who never pauses is saved too
const RETRY_MS = 3000;
const SHORTEST_PASTE = 20; // moving a word or two is not worth a flag
const LARGEST_BEACON = 60_000; // browsers refuse a larger request that outlives its page

// What the server has not confirmed waits here, in case the tab closes while it is unreachable.
const draftName = `tomlab-draft:${location.pathname.split("/")[2]}`;
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null; // some browsers allow no storage
  }
}

class Saver {
  #loadedAt = Date.now();
  #stamp = 0;
  #unsavedSince = null;
  #isLeaving = false;
  #edited = new Set(); // only these are sent, so that a forgotten tab overwrites nothing
  #timer;

  constructor(form) {
    this.form = form;
    this.#restore();
    form.addEventListener("input", (event) => this.#changed(event.target.name));
    form.addEventListener("submit", () => (this.#isLeaving = true));
    form.addEventListener("paste", (event) => {
      if (event.clipboardData?.getData("text").length >= SHORTEST_PASTE) this.#count("pastes");
    });
    // Counted on their return: a reload or the next page hides the tab too.
    document.addEventListener("visibilitychange", () =>
      document.hidden ? this.#send() : this.#count("absences"),
    );
    addEventListener("pagehide", () => this.#send());
    addEventListener("online", () => this.#send());
    addEventListener("pageshow", (event) => event.persisted && location.reload());
  }

  #restore() {
    const draft = withStorage((storage) => JSON.parse(storage.getItem(draftName)));
    if (draft?.path !== location.pathname || draft.stamp <= Number(this.form.dataset.savedStamp)) {
      withStorage((storage) => storage.removeItem(draftName));
      return;
    }
    for (const [name, value] of draft.fields) {
      if (!this.form.elements[name]) continue;
      this.form.elements[name].value = value;
      this.#changed(name);
    }
  }

  #count(name) {
    const field = this.form.elements[name];
    if (!field) return;
    field.value = Number(field.value) + 1;
    this.#changed(name);
  }

  get #edits() {
    return [...new FormData(this.form)].filter(([name]) => this.#edited.has(name));
  }

  #changed(name) {
    this.#edited.add(name);
    this.form.elements[`${name}-shown`]?.remove(); // it counts even if changed back
    // On the server's clock, which can then tell an overtaken request from a newer one.
    const now = Number(this.form.dataset.stamp) + Date.now() - this.#loadedAt;
    this.#stamp = Math.max(now, this.#stamp + 1);
    this.#isLeaving = false;
    this.#unsavedSince ??= Date.now();
    const draft = { path: location.pathname, stamp: this.#stamp, fields: this.#edits };
    withStorage((storage) => storage.setItem(draftName, JSON.stringify(draft)));
    this.#show("saved", false);
    const isOverdue = Date.now() - this.#unsavedSince > LONGEST_WAIT_MS;
    if (isOverdue) this.#send();
    else this.#sendIn(PAUSE_MS);
  }

  #sendIn(milliseconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#send(), milliseconds);
  }

  async #send() {
    if (this.#unsavedSince === null || this.#isLeaving) return;
    this.#unsavedSince = Date.now();
    const stamp = this.#stamp;
    const body = new URLSearchParams([...this.#edits, ["stamp", stamp]]);
    const keepalive = String(body).length < LARGEST_BEACON;
    const reply = await fetch(this.form.dataset.save, { method: "POST", body, keepalive }).catch(() => null);
    if (this.#isLeaving) return;
    if (reply?.status === 409 || reply?.status === 404) return location.reload(); // this page is over
    const isSaved = reply?.status === 204; // a proxy that gives up on a request may answer 200
    this.#show("offline", !isSaved);
    if (!isSaved) return this.#sendIn(RETRY_MS);
    if (stamp !== this.#stamp) return;
    this.#unsavedSince = null;
    this.#edited.clear();
    withStorage((storage) => storage.removeItem(draftName));
    this.#show("saved", true);
  }

  #show(notice, isShown) {
    this.form.querySelector(`[data-${notice}]`).hidden = !isShown;
  }
}

const form = document.querySelector("form[data-save]");
if (form) new Saver(form);
else if (!document.querySelector("[data-keeps-draft]")) withStorage((storage) => storage.removeItem(draftName));

// A complaint about an answer is out of date once the answer changes.
document.addEventListener("input", ({ target }) => {
  target.removeAttribute("aria-invalid");
  target.closest(".prompt")?.querySelector(".errorlist")?.replaceChildren();
});

for (const counter of document.querySelectorAll("[data-words-of]")) {
  const field = document.getElementById(counter.dataset.wordsOf);
  const update = () => {
    const words = field.value.split(/\s+/).filter(Boolean).length;
    counter.textContent = `${words} / ${counter.dataset.limit}`;
    counter.classList.toggle("over", words > Number(counter.dataset.limit));
  };
  field.addEventListener("input", update);
  update();
}
