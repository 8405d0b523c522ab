// A long day's transcripts are compressed. Each is unpacked when it is first unfolded.
async function unpack({ target: details }) {
  if (!details.dataset.gzip) return;
  const bytes = Uint8Array.from(atob(details.dataset.gzip), (byte) => byte.charCodeAt(0));
  delete details.dataset.gzip;
  const html = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  details.insertAdjacentHTML("beforeend", await new Response(html).text()); // as the template escaped it
  findLines();
}

document.addEventListener("toggle", unpack, true);
