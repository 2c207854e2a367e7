// Behaviour that any page can ask for with a data attribute.

// <form data-confirm="Question?">, or the same on one of its buttons.
document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !window.confirm(question)) event.preventDefault();
});

// A double click would cancel the first request and lose its reply, which may come only once.
const DOUBLE_CLICK_MS = 1500;
let last = { form: null, button: null, at: 0 };
window.addEventListener("submit", (event) => {
  if (event.defaultPrevented || event.target.getAttribute("method") !== "post") return;
  const now = { form: event.target, button: event.submitter, at: event.timeStamp };
  const isRepeat = now.form === last.form && now.button === last.button;
  if (isRepeat && now.at - last.at < DOUBLE_CLICK_MS) event.preventDefault();
  else last = now;
});

// The browser cannot point at a wrong value inside a closed <details>.
document.addEventListener("invalid", (event) => event.target.closest("details")?.setAttribute("open", ""), true);

// <button data-copy> copies the field before it.
document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const field = button.previousElementSibling;
  field.select();
  // Browsers offer the clipboard only over HTTPS and on this machine.
  if (navigator.clipboard) await navigator.clipboard.writeText(field.value);
  else document.execCommand("copy");
  button.textContent = "Copied";
});

// A live region whose login has expired would otherwise fill with the sign-in page.
document.addEventListener("htmx:beforeSwap", (event) => {
  if (new URL(event.detail.xhr.responseURL).pathname === "/sign-in/") {
    event.detail.shouldSwap = false;
    location.reload();
  }
});

// Once a live region has the page reloaded, asking again would restart a reload that takes a while.
document.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
  if (!detail.xhr.getResponseHeader("HX-Refresh")) return;
  document.addEventListener("htmx:beforeRequest", (event) => event.preventDefault());
});

// Live regions keep asking, so the notice goes by itself when the server works again.
document.addEventListener("htmx:afterRequest", (event) => {
  const { status, responseText } = event.detail.xhr;
  const notice = document.getElementById("outage");
  const isOutage = status === 503 && responseText.startsWith("{");
  notice.textContent = isOutage ? JSON.parse(responseText).problems[0] : "";
  notice.hidden = !isOutage;
});
