// The canvas. Rows are painted once for each step; centroids glide on top of that picture.

import { paintAxes } from "../../canvas/web/axes.js";
import {
  BADGE_RADIUS,
  badgeAt,
  byShade,
  disc,
  GRAY,
  markRadius,
  paintBadge,
  paintLabels,
  paintMarks,
  ring,
  stroke,
  traceMark,
} from "../../canvas/web/marks.js";
import { Surface } from "../../canvas/web/surface.js";
import { innerArea, Viewport } from "../../canvas/web/viewport.js";
import { NO_CLUSTER } from "./movie.js";

const NAMED_UP_TO = 30;
const RINGS_UP_TO = 1500;
const LINES_UP_TO = 1000;
const REGIONS_UP_TO_ZOOM = 6; // Closer than this, the regions' grid would show false borders.

function regionPicture(movie, runs) {
  const picture = document.createElement("canvas");
  picture.width = picture.height = movie.region_grid;
  const pixels = new ImageData(picture.width, picture.height);
  const words = new Uint32Array(pixels.data.buffer);
  const shades = movie.colors.map((color) =>
    Number.parseInt(`30${color.match(/\w\w/g).reverse().join("")}`, 16),
  );
  for (let i = 0, at = 0; i < runs.length; at += runs[i], i += 2)
    words.fill(shades[runs[i + 1]], at, at + runs[i]);
  picture.getContext("2d").putImageData(pixels, 0, 0);
  return picture;
}

export class Chart extends Surface {
  constructor(canvas, tip) {
    super(canvas, tip);
    this.view = new Viewport();
    this.centroids = []; // where they are drawn just now
    this.ink = []; // points being drawn, not yet sent
  }

  /** `scene` is {movie, step, options, selected}. Centroids take `glide` ms to arrive. */
  show(scene, glide = 0) {
    this.scene = scene;
    const [from, to] = [this.centroids, scene.movie.frames[scene.step].centroids];
    const began = performance.now();
    const animate = () => {
      const time = glide ? Math.min((performance.now() - began) / glide, 1) : 1;
      const left = (1 - time) ** 3;
      this.centroids = to.map((end, i) =>
        end.map((value, j) => value + ((from[i] ?? end)[j] - value) * left),
      );
      this.paint();
      if (time < 1) this.animation = requestAnimationFrame(animate);
    };
    this.stop();
    this.paintStill();
    if (String(from) === String(to)) glide = 0;
    animate();
  }

  stop() {
    cancelAnimationFrame(this.animation);
  }

  /** After a change of size, zoom or theme. */
  repaint() {
    if (this.scene) this.show(this.scene);
  }

  get radius() {
    return markRadius(this.scene.movie.names.length);
  }

  pixel([x, y]) {
    return [this.view.x(x), this.view.y(y)];
  }

  rowPixel(row) {
    const { x, y } = this.scene.movie.points;
    return this.pixel([x[row], y[row]]);
  }

  /** Whether all its rows and centroids are in view as it is. */
  holdsAllOf(movie) {
    const { x, y } = movie.points;
    const places = [
      ...Array.from(x, (_, row) => [x[row], y[row]]),
      ...movie.frames.flatMap((frame) => frame.centroids),
    ];
    return places.every((place) => this.view.holds(...this.pixel(place)));
  }

  paintStill() {
    const { view } = this;
    const { movie, step, options } = this.scene;
    const pen = this.beginStill();
    const shape = (view.box[1] - view.box[0]) / (view.box[3] - view.box[2]);
    const toScale = movie.rulers[1].title && Math.max(shape, 1 / shape) <= 6;
    view.fit(innerArea(this.width, this.height), toScale);
    paintAxes(pen, movie.rulers, view, this.theme);
    view.clip(pen);
    const frame = movie.frames[step];
    if (options.regions && frame.regions && view.zoom <= REGIONS_UP_TO_ZOOM) {
      const [left, right, bottom, top] = movie.region_box;
      const box = [view.x(left), view.y(top), (right - left) * view.kx, (top - bottom) * view.ky];
      pen.drawImage(regionPicture(movie, frame.regions), ...box);
    }
    this.paintRows(pen, movie, frame);
  }

  paintRows(pen, movie, frame) {
    const { view, radius, theme } = this;
    const paint = (label, rows, radiusOf) => {
      const color = label === NO_CLUSTER ? GRAY : movie.colors[label];
      paintMarks(pen, view, movie.points, rows, { color, marker: movie.markers[label], radiusOf });
    };
    const byChance = (row) => radius * (0.35 + 1.7 * Math.sqrt(frame.chance[row] / 255));
    const changed = frame.stand_out ? frame.changed : [];
    pen.globalAlpha = changed.length ? 0.55 : 0.85;
    for (const [label, rows] of byShade(frame.labels))
      paint(label, rows, frame.chance ? byChance : () => radius);
    Object.assign(pen, { globalAlpha: 1, strokeStyle: theme.text, lineWidth: radius > 3 ? 2 : 1 });
    for (const row of changed) {
      const [label, size] = [frame.labels[row], radius * 1.15 + 0.5];
      paint(label, [row], () => size);
      if (changed.length > RINGS_UP_TO) continue;
      traceMark(pen, movie.markers[label], ...this.rowPixel(row), size + 0.5);
      pen.stroke();
    }
    if (movie.names.length > NAMED_UP_TO) return;
    const labels = movie.names.map((name, row) => [name, ...this.rowPixel(row)]);
    const around = ([x, y], r) => [x - r, y - r, 2 * r, 2 * r];
    const taken = [
      ...frame.centroids.map((place) => around(this.pixel(place), BADGE_RADIUS)),
      ...labels.map(([, ...pixel]) => around(pixel, radius)),
    ];
    const inView = labels.filter(([, x, y]) => view.holds(x, y));
    paintLabels(pen, view, inView, BADGE_RADIUS + 1, theme, { size: 15, all: true, taken });
  }

  paint() {
    const { movie, step, options, selected } = this.scene;
    const { theme } = this;
    const pen = this.beginOverlay();
    const centroids = this.centroids.map((place) => this.pixel(place));
    this.view.clip(pen);

    const { labels } = movie.frames[step];
    if (options.lines) {
      for (let i = 0; i < labels.length; i += Math.ceil(labels.length / LINES_UP_TO)) {
        if (labels[i] !== NO_CLUSTER)
          stroke(pen, [this.rowPixel(i), centroids[labels[i]]], `${movie.colors[labels[i]]}70`, 1);
      }
    }
    for (const [i, centroid] of options.trails ? centroids.entries() : []) {
      const past = movie.frames
        .slice(0, step)
        .flatMap((frame) => (frame.centroids[i] ? [this.pixel(frame.centroids[i])] : []));
      stroke(pen, [...past, centroid], theme.text, 4.5);
      stroke(pen, [...past, centroid], movie.colors[i], 2.5);
      for (const point of past) disc(pen, point, 3, theme.text);
    }
    if (selected?.kind === "row") {
      const row = this.rowPixel(selected.index);
      pen.setLineDash([5, 4]);
      for (const centroid of centroids) stroke(pen, [row, centroid], theme.text, 1.5);
      pen.setLineDash([]);
      ring(pen, row, this.radius + 4, theme.text, 3);
    }
    for (const point of this.ink) disc(pen, this.pixel(point), 4, theme.text);
    for (const [i, center] of centroids.entries()) {
      const chosen = selected?.kind === "centroid" && selected.index === i;
      paintBadge(pen, center, i, movie.colors[i], theme, chosen);
    }
  }

  /** The centroid within reach of a pixel, or -1. */
  centroidAt(pixel) {
    return badgeAt(
      this.centroids.map((place) => this.pixel(place)),
      pixel,
    );
  }
}
