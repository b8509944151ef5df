"use strict";

const ROWS_A_PAGE = 20;
const LONG_TEXT = 24;
const PEAK_REACH_PIXELS = 8;

// Users' text only ever enters the page as a text node.
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

async function unpack(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

const isEmpty = (cell) => cell === null || cell === "";

function cellText({ kind, decimals }, cell) {
  if (isEmpty(cell)) return "–";
  if (kind === "share") return cell > 0 && cell < 0.0005 ? "<0.1%" : `${(100 * cell).toFixed(1)}%`;
  if (kind !== "real") return String(cell);
  return decimals > 6 ? cell.toExponential(2) : cell.toFixed(decimals).replace(/^-(?=[0.]+$)/, "");
}

function sorted(rows, { kind, cells }, direction) {
  const compare = kind === "text" ? new Intl.Collator("en", { numeric: true }).compare : (a, b) => a - b;
  const filled = rows.filter((row) => !isEmpty(cells[row]));
  filled.sort((a, b) => direction * compare(cells[a], cells[b]));
  return filled.concat(rows.filter((row) => isEmpty(cells[row])));
}

async function setUpGrid(grid) {
  const data = grid.querySelector("script");
  if (!data) return;
  data.remove();
  const columns = data.type.endsWith("gzip") ? await unpack(data.text) : JSON.parse(data.text);
  const all = columns[0].cells.map((_, row) => row);
  let ordered = all, matching = all, page = 1, searchable = null;

  const filter = element("input", { type: "search", placeholder: "Filter rows", ariaLabel: "Filter rows" });
  const count = element("span", { className: "count" });
  const previous = element("button", { onclick: () => turnTo(page - 1) }, "Previous");
  const next = element("button", { onclick: () => turnTo(page + 1) }, "Next");
  const number = element("input", { type: "number", min: 1, ariaLabel: "Page" });
  const pageCount = element("span");
  const body = element("tbody");
  const headings = columns.map((column) => {
    const breakable = column.name.split("_").flatMap((word, at) => (at ? ["_", element("wbr"), word] : [word]));
    const heading = element("th", { className: column.kind, scope: "col" }, element("button", {}, ...breakable));
    heading.onclick = () => {
      const order = heading.ariaSort === "ascending" ? "descending" : "ascending";
      for (const each of headings) each.ariaSort = each === heading ? order : null;
      ordered = sorted(all, column, order === "ascending" ? 1 : -1);
      applyFilter();
    };
    return heading;
  });

  function applyFilter() {
    const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    if (words.length) {
      const named = columns.filter(({ kind }) => kind === "text");
      const searched = named.length ? named : columns;
      searchable ??= all.map((row) => searched.map(({ cells }) => cells[row]).join("\n").toLowerCase());
    }
    matching = ordered.filter((row) => words.every((word) => searchable[row].includes(word)));
    turnTo(1);
  }

  function tableCell(column, row) {
    const text = cellText(column, column.cells[row]);
    return element("td", { className: column.kind + (text.length > LONG_TEXT ? " long" : "") }, text);
  }

  function turnTo(wanted) {
    const pages = Math.max(1, Math.ceil(matching.length / ROWS_A_PAGE));
    page = Math.min(Math.max(1, Math.floor(wanted) || 1), pages);
    const rows = matching.slice((page - 1) * ROWS_A_PAGE, page * ROWS_A_PAGE);
    body.replaceChildren(...rows.map((row) => element("tr", {}, ...columns.map((each) => tableCell(each, row)))));
    const [found, total] = [matching, all].map((each) => each.length.toLocaleString("en"));
    count.textContent = matching.length === all.length ? `${total} rows` : `${found} of ${total} rows`;
    pageCount.textContent = `of ${pages.toLocaleString("en")}`;
    Object.assign(number, { value: page, max: pages });
    previous.disabled = page === 1;
    next.disabled = page === pages;
  }

  filter.oninput = applyFilter;
  number.onchange = () => turnTo(number.valueAsNumber);
  turnTo(1);
  if (all.length > ROWS_A_PAGE) {
    grid.append(element("div", { className: "tools" }, filter, count, previous, number, pageCount, next));
  }
  const head = element("thead", {}, element("tr", {}, ...headings));
  grid.append(element("div", { className: "scroller" }, element("table", {}, head, body)));
  if (!all.length) grid.append(element("p", { className: "explanation" }, "This table has no rows."));
}

// Clips play while they are on the screen, until the reader stops them.
const stopped = new Set();
const play = (video) => video.play().catch(() => {}); // A pause may overtake it.
const onScreen = new IntersectionObserver((changes) => {
  for (const { target, isIntersecting } of changes) {
    if (!isIntersecting) target.pause();
    else if (!stopped.has(target)) play(target);
  }
});

function setUpClip(timeline) {
  const { rate, frames, seconds, places, peaks } = JSON.parse(timeline.dataset.clock);
  const [video, button, readout, cursor] = ["video", "button", ".readout", ".cursor"].map(
    (part) => timeline.closest(".clip").querySelector(part),
  );
  const within = (frame) => Math.min(Math.max(frame, 0), frames.length - 1);
  const showing = () => within(Math.floor(video.currentTime * rate));
  let animation = 0;

  function follow() {
    const frame = showing();
    cursor.style.left = `${100 * places[frame]}%`;
    readout.textContent = `frame ${frames[frame]}` + (seconds.length ? ` · ${seconds[frame].toFixed(2)} s` : "");
    timeline.ariaValueNow = frames[frame];
    const action = video.paused ? "Play" : "Pause";
    if (button.textContent !== action) button.textContent = action;
    cancelAnimationFrame(animation);
    if (!video.paused) animation = requestAnimationFrame(follow);
  }

  function stop() {
    stopped.add(video);
    video.pause();
  }

  function seek(frame) {
    stop();
    video.currentTime = (within(frame) + 0.5) / rate; // Mid-frame, so that rounding cannot show a neighbour.
    follow();
  }

  function frameAt({ clientX }, reach) {
    const box = timeline.getBoundingClientRect();
    const distance = (frame) => Math.abs(box.left + places[frame] * box.width - clientX);
    const nearest = (among) => among.reduce((a, b) => (distance(b) < distance(a) ? b : a));
    return distance(nearest(peaks)) < reach ? nearest(peaks) : nearest([...frames.keys()]);
  }

  timeline.onpointerdown = (event) => seek(frameAt(event, PEAK_REACH_PIXELS));
  timeline.onpointermove = (event) => event.buttons && event.movementX && seek(frameAt(event, 0));
  timeline.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step) seek(showing() + step);
    return !step;
  };
  video.onclick = button.onclick = () => {
    if (!video.paused) return stop();
    stopped.delete(video);
    play(video);
  };
  video.onplay = video.onpause = video.onseeked = follow;
  follow();
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) stopped.add(video);
  onScreen.observe(video);
}

document.querySelectorAll(".timeline[data-clock]").forEach(setUpClip);
for (const grid of document.querySelectorAll(".grid")) {
  const folded = grid.closest("details");
  if (folded) folded.addEventListener("toggle", () => setUpGrid(grid));
  else setUpGrid(grid);
}
