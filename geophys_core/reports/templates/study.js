"use strict";
const element = (id) => document.getElementById(id);
const study = JSON.parse(element("study").textContent);
const players = [...document.querySelectorAll("video")];
const answerButtons = [...document.querySelectorAll("[data-answer]")];
const COLUMNS = ["scene", "model_a", "model_b", "winner", "rater", "question", "seconds", "sitting", "turn"];

// A sitting is one rater's progress: { id, rater, turns, votes }. Every answer takes a new turn, so
// that of two saved files the later answer is known. `unkept` serves where storage is refused.
let sitting = null;
let shownAt = 0;
const unkept = new Map();

function recall(name) {
  if (unkept.has(name)) return unkept.get(name);
  try {
    return JSON.parse(localStorage.getItem(`${study.id}/${name}`));
  } catch {
    return null;
  }
}

function keep(name, value) {
  try {
    localStorage.setItem(`${study.id}/${name}`, JSON.stringify(value));
  } catch {
    unkept.set(name, value);
    element("forgetful").hidden = false;
  }
}

// Each rater starts somewhere else, so that those who stop early still cover all pairs between
// them, and half of them see the sides swapped.
function pairAt(place) {
  let hash = 2166136261;
  for (const letter of sitting.rater) hash = Math.imul(hash ^ letter.codePointAt(0), 16777619);
  const pair = study.pairs[((hash >>> 8) + place) % study.pairs.length];
  return hash & 1 ? { ...pair, a: pair.b, b: pair.a } : pair;
}

function begin(rater) {
  const id = crypto.getRandomValues(new Uint32Array(2)).join("x");
  sitting = recall(`rater/${rater}`) ?? { id, rater, turns: 0, votes: [] };
  keep("present", rater);
  show();
}

function allowAnswers(allowed) {
  for (const button of answerButtons) button.disabled = !allowed;
}

function show() {
  const done = sitting?.votes.length ?? 0;
  const finished = done === study.pairs.length;
  element("welcome").hidden = Boolean(sitting);
  element("controls").hidden = !sitting;
  element("voting").hidden = !sitting || finished;
  element("finished").hidden = !finished;
  element("unplayable").hidden = true;
  element("save").classList.toggle("main", finished);
  element("save").disabled = element("back").disabled = !done;
  element("bar").value = done;
  document.activeElement.blur();
  allowAnswers(false);
  for (const player of players) player.pause();
  if (!sitting) return element("rater").focus();
  element("count").textContent = `${sitting.rater}: ${done} of ${study.pairs.length} done`;
  if (finished) return;
  const pair = pairAt(done);
  shownAt = performance.now();
  for (const player of players) player.src = `clips/${pair[player.id.replace("clip-", "")]}.mp4`;
  play();
}

function play() {
  for (const player of players) {
    player.currentTime = 0;
    // A play that the next pair interrupts is no fault, and a missing file fires `error`.
    player.play().catch(() => {});
  }
}

function change(edit) {
  edit(sitting.votes);
  keep(`rater/${sitting.rater}`, sitting);
  show();
}

function answer(side) {
  const seconds = Math.round((performance.now() - shownAt) / 100) / 10;
  change((votes) => votes.push({ side, seconds, turn: ++sitting.turns }));
}

// The apostrophe keeps a spreadsheet from running a name as a formula.
function cell(value) {
  const text = String(value).replace(/^[=+\-@\t\r]/, "'$&");
  return `"${text.replaceAll('"', '""')}"`;
}

function save() {
  const rows = sitting.votes.map(({ side, seconds, turn }, place) => {
    const pair = pairAt(place);
    const winner = pair[side] ?? "tie";
    return [pair.scene, pair.a, pair.b, winner, sitting.rater, study.question, seconds, sitting.id, turn];
  });
  const lines = [COLUMNS, ...rows.map((row) => row.map(cell))].map((row) => `${row.join(",")}\r\n`);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  link.download = `votes-${sitting.rater.replace(/[^\p{L}\p{N}]+/gu, "_")}-${study.id.slice(0, 6)}.csv`;
  link.click();
}

for (const player of players) {
  player.ontimeupdate = () => {
    if (!element("voting").hidden && players.every((each) => each.currentTime > 0)) allowAnswers(true);
  };
  player.onended = () => players.every((each) => each.ended) && play();
  player.onerror = () => (element("unplayable").hidden = false);
}
for (const button of answerButtons) button.onclick = () => answer(button.dataset.answer);
element("replay").onclick = play;
element("back").onclick = () => change((votes) => votes.pop());
element("save").onclick = save;
element("leave").onclick = () => {
  sitting = null;
  keep("present", null);
  show();
};
element("welcome").onsubmit = (event) => {
  event.preventDefault();
  begin(element("rater").value.trim());
};

const KEYS = {
  arrowleft: "[data-answer=a]",
  a: "[data-answer=a]",
  arrowright: "[data-answer=b]",
  b: "[data-answer=b]",
  arrowdown: "[data-answer=tie]",
  r: "#replay",
  backspace: "#back",
};
document.onkeydown = (event) => {
  const button = sitting && KEYS[event.key.toLowerCase()];
  if (!button || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  if (!event.repeat) document.querySelector(button).click();
};

// A second tab follows the first, so that neither writes over the other's votes.
window.onstorage = (event) => {
  if (sitting && event.newValue && event.key === `${study.id}/rater/${sitting.rater}`) {
    sitting = JSON.parse(event.newValue);
    show();
  }
};

if (recall("present")) begin(recall("present"));
