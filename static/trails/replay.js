// Steps through one game. The server has worked out every step; this only shows them.

const $ = (selector, within = document) => within.querySelector(selector);
const game = JSON.parse($("#game").textContent);
const last = game.steps.length - 1;
const slider = $("#turn");
const SEATS = { initiator: -11, responder: 11 }; // each walks a little off the tiles' middles

const tileName = ([row, column]) => "ABCDE"[column] + (row + 1);
const signed = (points) => (points > 0 ? `+${points}` : `${points}`.replace("-", "−"));
const percent = (share) => `${Math.round(share * 100)}%`;

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function describe(step) {
  if (step.action === "deal") return "Each player is dealt four chips and a secret goal.";
  const other = step.by === "initiator" ? "responder" : "initiator";
  const random = step.explored ? " (a random, exploring move)" : "";
  if (step.action === "withdrawn") return `The ${step.by} withdraws${random}. There is no trade.`;
  const reply = {
    refused: "refuses.",
    accepted: "accepts, and the game ends.",
    capped: "refuses. That was the last turn allowed, so there is no trade.",
  }[step.action];
  return `The ${step.by} offers this split${random}. The ${other} ${reply}`;
}

function chip(colour) {
  const made = element("span", `chip ${colour}`, colour[0].toUpperCase());
  made.setAttribute("role", "img");
  made.setAttribute("aria-label", colour);
  made.title = colour;
  return made;
}

function showPlayer(seat, { chips, path, score, gain }) {
  const row = $(`#${seat}`);
  const goal = game.goals[game[`${seat}_goal`]];
  $(".hint", row).textContent = `to ${tileName(goal)}`;
  $(".chips", row).replaceChildren(...(chips.length ? chips.map(chip) : ["none"]));
  $(".score", row).textContent = score;
  $(".gain", row).textContent = signed(gain);

  const point = ([r, c]) => `${c * 100 + 50 + SEATS[seat]},${r * 100 + 50 + SEATS[seat] / 2}`;
  const walk = $(`#${seat}-walk`);
  for (const line of walk.querySelectorAll("polyline")) {
    line.setAttribute("points", [[2, 2], ...path].map(point).join(" "));
  }
  $(".goal", walk).setAttribute("transform", `translate(${point(goal)})`);
}

function showBelief(belief) {
  const items = belief.map((share, goal) => {
    $(`[data-goal="${goal}"] .belief`).textContent = percent(share);
    const name = tileName(game.goals[goal]);
    const isTrue = goal === game.initiator_goal;
    const bar = Object.assign(document.createElement("progress"), { value: share });
    bar.setAttribute("aria-hidden", "true");
    const item = element("li", isTrue ? "true" : "");
    item.append(element("span", "", isTrue ? `${name} (true)` : name), bar);
    item.append(element("span", "number", percent(share)));
    return item;
  });
  $("#beliefs").replaceChildren(...items);
}

function show(wanted) {
  const turn = Math.max(0, Math.min(last, wanted));
  const step = game.steps[turn];
  slider.value = turn;
  $("#position").textContent = `Turn ${turn} of ${last}`;
  $("#event").textContent = describe(step);
  // Not `disabled`, which would drop the keyboard's focus at either end.
  $("#back").setAttribute("aria-disabled", turn === 0);
  $("#forward").setAttribute("aria-disabled", turn === last);
  for (const seat of Object.keys(SEATS)) showPlayer(seat, step[seat]);
  if (step.belief) showBelief(step.belief);
}

const move = (turns) => show(slider.valueAsNumber + turns);
slider.addEventListener("input", () => move(0));
$("#back").addEventListener("click", () => move(-1));
$("#forward").addEventListener("click", () => move(1));
document.addEventListener("keydown", (event) => {
  const turns = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const isTaken = event.target.matches("input, select") || event.altKey || event.metaKey;
  if (turns && !isTaken) move(turns);
});
show(0);
