// One player for a page. A line with data-t plays the nearest data-media from that second.
"use strict";
const player = document.getElementById("player");
const video = player.querySelector("video");
const [caption, failure] = player.querySelectorAll("p");
const LONGEST_LINE_S = 15; // for a line whose end is unknown
const EARLY_S = 0.05; // a seek may land just before its target
let media = null;
let lines = [];
let spoken = [];

const mediaOf = (line) => line.closest("[data-media]").dataset.media;
const inView = (line) => {
  const box = line.getBoundingClientRect();
  return box.height > 0 && box.bottom > 0 && box.top < innerHeight;
};

function timed(element, place, all) {
  const start = Number(element.dataset.t);
  const next = all[place + 1];
  const runsOn = next && element.parentNode === next.parentNode && element.closest(".transcript");
  const end = element.dataset.end ?? (runsOn ? next.dataset.t : start + LONGEST_LINE_S);
  return { element, start, end: Math.max(Number(end), start + 2 * EARLY_S) };
}

function findLines() {
  lines = [...document.querySelectorAll("[data-t]")].filter((line) => mediaOf(line) === media).map(timed);
}

function cue(line) {
  if (media !== mediaOf(line) || video.error) {
    media = mediaOf(line);
    findLines();
    video.preload = "metadata";
    video.src = media;
    showFailure(false);
  }
  video.currentTime = Number(line.dataset.t);
  player.hidden = false;
  markSpoken(Number(line.dataset.t));
}

function markSpoken(seconds) {
  const now = seconds + EARLY_S;
  const latest = new Map(); // where lines of one list overlap, the later one is being spoken
  for (const { element, start, end } of lines) {
    if (start <= now && now < end) latest.set(element.matches("h3") ? element : element.parentNode, element);
  }
  const current = [...latest.values()];
  if (current.length === spoken.length && current.every((line, place) => line === spoken[place])) return;
  const following = spoken.some((line) => line.closest(".transcript") && inView(line));
  for (const line of spoken) line.removeAttribute("aria-current");
  for (const line of current) line.setAttribute("aria-current", "true");
  spoken = current;

  const title = current[0]?.closest("article, .columns").querySelector("h3 .words, h1");
  caption.textContent = title?.textContent ?? caption.textContent;
  // Keep up with the transcript, unless the reader has scrolled elsewhere.
  if (following && !video.paused) {
    current.find((line) => line.closest(".transcript"))?.scrollIntoView({ block: "nearest" });
  }
}

function showFailure(failed) {
  player.classList.toggle("failed", failed);
  caption.hidden = failed;
  failure.hidden = !failed;
  failure.querySelector("a").href = media;
}

function toggle() {
  // A failure comes as an error event, and a play that is overtaken by the next one is none.
  video.paused ? video.play().catch(() => {}) : video.pause();
}

document.addEventListener("click", (event) => {
  const line = event.target.closest("[data-t]");
  if (!line || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  const onTimeCode = event.target.closest(".cue, button");
  if (!onTimeCode && (line.matches("h3") || !getSelection().isCollapsed)) return;
  event.preventDefault();
  cue(line);
  if (video.paused) toggle();
  line.dispatchEvent(new Event("played", { bubbles: true }));
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || !media || event.target.matches("input, select")) return;
  if (event.key === "k") toggle();
  if (event.key === "j") video.currentTime -= 10;
  if (event.key === "l") video.currentTime += 10;
});

video.addEventListener("timeupdate", () => video.readyState && markSpoken(video.currentTime));
video.addEventListener("loadedmetadata", () => player.classList.toggle("picture", video.videoWidth > 0));
video.addEventListener("error", () => showFailure(true));
new ResizeObserver(() => {
  document.documentElement.style.setProperty("--player-height", `${player.offsetHeight}px`);
}).observe(player);
