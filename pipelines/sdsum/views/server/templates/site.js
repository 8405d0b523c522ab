// What the served pages add to the player: addresses for moments, and the search box's key.
const searchForm = document.getElementById("search");

searchForm.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, select")) return;
  event.preventDefault();
  searchForm.elements.q.focus();
  searchForm.elements.q.select();
});

// A story's address names the moment that was last chosen. Opening it sets the player there, paused.
function openMoment() {
  const playable = [...document.querySelectorAll(".transcript [data-t]")];
  const named = playable.find((line) => `#${line.id}` === location.hash);
  const seconds = Number(new URL(startingSource || location.href).hash.slice("#t=".length));
  const line = named ?? playable.findLast((one) => !one.dataset.media && one.dataset.t <= seconds) ?? playable[0];
  if (!line) return;
  cue(line);
  if (!named) markSpoken((video.currentTime = seconds));
  if (named || new URLSearchParams(location.search).has("t")) line.scrollIntoView({ block: "center" });
}

const startingSource = video.src;
if (document.querySelector(".story")) {
  caption.textContent = document.querySelector("h1").textContent;
  openMoment();
  addEventListener("hashchange", () => location.hash.startsWith("#s") && openMoment());
  document.addEventListener("played", ({ target }) => {
    history.replaceState(null, "", target.querySelector(".cue").href);
  });
}
