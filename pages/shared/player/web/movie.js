// Unpacks the Movie that kmeans_core/teach/movie.py sends. No k-means happens in the browser.

import { unpack } from "../../canvas/web/packed.js";

export const NO_CLUSTER = 255;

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
  const places = unpack(sent.places, Float64Array);
  const [x, y] = [0, 1].map((axis) => places.filter((_, i) => i % 2 === axis));
  return { ...sent, points: { x, y }, frames };
}

/** The same for the same run, even when the server has made its movie again. */
export function checksum(movie) {
  const places = movie.frames.flatMap((frame) => frame.centroids.flat());
  return places.reduce((sum, place, i) => sum + place * Math.sin(i + 1), movie.frames.length);
}
