// Saves a participant's answers as they type. Without it, each page is saved when it is sent.

const PAUSE_MS = 600;
const LONGEST_WAIT_MS = 4000; // someone who never pauses is saved too
const RETRY_MS = 3000;
const SHORTEST_PASTE = 20; // moving a word or two is not worth a flag
const LARGEST_BEACON = 60_000; // browsers refuse a larger request that outlives its page

// What the server has not confirmed waits here, a draft for each page, in case the tab closes.
const DRAFT = "tomlab-draft:";
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null; // some browsers allow no storage
  }
}

function readDraft(name) {
  return withStorage((storage) => JSON.parse(storage.getItem(name)));
}

function dropDraft(name, stamp) {
  if (readDraft(name)?.stamp <= stamp) withStorage((storage) => storage.removeItem(name));
}

async function post({ path, stamp, fields }) {
  const body = new URLSearchParams([...fields, ["stamp", stamp]]);
  const keepalive = String(body).length < LARGEST_BEACON;
  const reply = await fetch(`${path}save/`, { method: "POST", body, keepalive }).catch(() => null);
  // A proxy that gives up on a request may answer 200.
  return { isSaved: reply?.status === 204, isOver: reply?.status === 409 || reply?.status === 404 };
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
    this.path = form.dataset.save.replace(/save\/$/, "");
    this.draftName = DRAFT + this.path;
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
  }

  #restore() {
    dropDraft(this.draftName, Number(this.form.dataset.savedStamp));
    for (const [name, value] of readDraft(this.draftName)?.fields ?? []) {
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

  get #draft() {
    const fields = [...new FormData(this.form)].filter(([name]) => this.#edited.has(name));
    return { path: this.path, stamp: this.#stamp, fields };
  }

  #changed(name) {
    this.#edited.add(name);
    this.form.elements[`${name}-shown`]?.remove(); // it counts even if changed back
    // On the server's clock, which can then tell an overtaken request from a newer one.
    const now = Number(this.form.dataset.stamp) + Date.now() - this.#loadedAt;
    this.#stamp = Math.max(now, this.#stamp + 1);
    this.#isLeaving = false;
    this.#unsavedSince ??= Date.now();
    withStorage((storage) => storage.setItem(this.draftName, JSON.stringify(this.#draft)));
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
    const { isSaved, isOver } = await post(this.#draft);
    if (this.#isLeaving) return;
    if (isOver) return location.reload();
    this.#show("offline", !isSaved);
    if (!isSaved) return this.#sendIn(RETRY_MS);
    if (stamp !== this.#stamp) return;
    this.#unsavedSince = null;
    this.#edited.clear();
    dropDraft(this.draftName, stamp);
    this.#show("saved", true);
  }

  #show(notice, isShown) {
    this.form.querySelector(`[data-${notice}]`).hidden = !isShown;
  }
}

const form = document.querySelector("form[data-save]");
const saver = form && new Saver(form);

// Any page sends the drafts of all others, whoever left them. So none is lost, and none stays
// behind for the next person at this browser.
function otherDrafts() {
  const names = withStorage(Object.keys) ?? [];
  return names.filter((name) => name.startsWith(DRAFT) && name !== saver?.draftName);
}

async function sendOtherDrafts() {
  for (const name of otherDrafts()) {
    const draft = readDraft(name);
    if (!draft) continue;
    const { isSaved, isOver } = await post(draft);
    if (isSaved || isOver) dropDraft(name, draft.stamp);
  }
}

async function keepSending() {
  await sendOtherDrafts();
  if (otherDrafts().length) setTimeout(keepSending, RETRY_MS);
}
keepSending();

// Finishing fixes all answers, so a correction on an earlier page must arrive first.
let hasWaited = false;
form?.addEventListener("submit", async (event) => {
  if (hasWaited || !otherDrafts().length) return;
  event.preventDefault();
  await sendOtherDrafts();
  hasWaited = true;
  setTimeout(() => form.requestSubmit(event.submitter)); // a form ignores this within its own event
});

// The next person at this browser must find no way in: not in its history, its cache or a tab.
const { alias } = document.body.dataset;
const tabs = new BroadcastChannel("tomlab-sitting");
tabs.postMessage(alias);
// A browser that refuses cookies refuses storage too, and stays at the own link.
if (alias && navigator.cookieEnabled && withStorage(() => true)) {
  const path = location.pathname.replace(/^\/p\/[^/]+/, `/p/${alias}`);
  history.replaceState(null, "", path + location.search);
  tabs.onmessage = ({ data }) => data !== alias && location.replace(path);
}
addEventListener("pageshow", (event) => event.persisted && location.reload());
document.querySelector("[data-leaves-behind]")?.addEventListener("submit", ({ target }) => {
  target.action = location.href; // a personal link
  history.replaceState(null, "", target.dataset.leavesBehind);
});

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
