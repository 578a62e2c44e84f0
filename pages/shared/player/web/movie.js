// Unpacks the Movie that kmeans_core/teach/movie.py sends. No k-means happens in the browser.

export const NO_CLUSTER = 255;

function unpack(text, Type) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  return new Type(bytes.buffer);
}

/** The movie with typed arrays, and with every frame holding the labels of all drawn rows. */
export function openMovie(sent) {
  let labels = new Uint8Array(sent.names.length).fill(NO_CLUSTER);
  let regions = null;
  const frames = sent.frames.map((frame) => {
    const changed = unpack(frame.changed, Uint32Array);
    const joined = unpack(frame.joined, Uint8Array);
    if (changed.length) labels = labels.slice();
    changed.forEach((row, i) => {
      labels[row] = joined[i];
    });
    if (frame.regions) regions = unpack(frame.regions, Uint32Array);
    const chance = frame.chance ? unpack(frame.chance, Uint8Array) : null;
    return { ...frame, changed, labels, regions, chance };
  });
  return { ...sent, places: unpack(sent.places, Float64Array), frames };
}
