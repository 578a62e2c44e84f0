// The canvas. Rows are painted once for each step; centroids glide on top of that picture.

import { NO_CLUSTER } from "./movie.js";
import { paintAxes, paintRows, rowRadius } from "./rows.js";
import { Viewport } from "./viewport.js";

export const CENTROID_RADIUS = 13;
const LINES_UP_TO = 1000;
const REGIONS_UP_TO_ZOOM = 6; // Closer than this, the regions' grid would show false borders.

function regionPicture(movie, runs) {
  const picture = new OffscreenCanvas(movie.region_grid, movie.region_grid);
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

export class Chart {
  constructor(canvas) {
    this.canvas = canvas;
    this.still = new OffscreenCanvas(1, 1);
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

  clip(pen) {
    pen.beginPath();
    pen.rect(...this.view.area);
    pen.clip();
  }

  paintStill() {
    const { canvas, still, view } = this;
    const { movie, step, options } = this.scene;
    const style = getComputedStyle(canvas);
    this.theme = { text: style.color, font: style.fontFamily };
    this.ratio = Math.min(devicePixelRatio, 2);
    const [width, height] = [Math.max(canvas.clientWidth, 120), Math.max(canvas.clientHeight, 120)];
    canvas.width = still.width = Math.round(width * this.ratio);
    canvas.height = still.height = Math.round(height * this.ratio);
    view.fit(width, height, !movie.rulers[1].title);
    const pen = still.getContext("2d");
    pen.scale(this.ratio, this.ratio);
    paintAxes(pen, movie, view, this.theme);
    this.clip(pen);
    const frame = movie.frames[step];
    if (options.regions && frame.regions && view.zoom <= REGIONS_UP_TO_ZOOM) {
      const [left, right, bottom, top] = movie.region_box;
      const box = [view.x(left), view.y(top), (right - left) * view.kx, (top - bottom) * view.ky];
      pen.drawImage(regionPicture(movie, frame.regions), ...box);
    }
    paintRows(pen, movie, frame, view, this.theme);
  }

  paint() {
    const { movie, step, options, selected } = this.scene;
    const pen = this.canvas.getContext("2d");
    const pixel = ([x, y]) => [this.view.x(x), this.view.y(y)];
    const row = (i) => pixel(movie.places.subarray(2 * i, 2 * i + 2));
    const centroids = this.centroids.map(pixel);
    const stroke = (points, strokeStyle, lineWidth) => {
      Object.assign(pen, { strokeStyle, lineWidth }).beginPath();
      for (const point of points) pen.lineTo(...point);
      pen.stroke();
    };
    const disc = (center, radius, fillStyle) => {
      Object.assign(pen, { fillStyle }).beginPath();
      pen.arc(...center, radius, 0, 2 * Math.PI);
      pen.fill();
    };
    pen.reset();
    pen.drawImage(this.still, 0, 0);
    pen.scale(this.ratio, this.ratio);
    this.clip(pen);

    const { labels } = movie.frames[step];
    if (options.lines) {
      for (let i = 0; i < labels.length; i += Math.ceil(labels.length / LINES_UP_TO)) {
        if (labels[i] !== NO_CLUSTER)
          stroke([row(i), centroids[labels[i]]], `${movie.colors[labels[i]]}70`, 1);
      }
    }
    for (const [i, centroid] of options.trails ? centroids.entries() : []) {
      const past = movie.frames
        .slice(0, step)
        .flatMap((frame) => (frame.centroids[i] ? [pixel(frame.centroids[i])] : []));
      stroke([...past, centroid], this.theme.text, 4.5);
      stroke([...past, centroid], movie.colors[i], 2.5);
      for (const point of past) disc(point, 3, this.theme.text);
    }
    if (selected?.kind === "row") {
      pen.setLineDash([5, 4]);
      for (const centroid of centroids)
        stroke([row(selected.index), centroid], this.theme.text, 1.5);
      pen.setLineDash([]);
      disc(row(selected.index), rowRadius(movie) + 4, "transparent");
      Object.assign(pen, { strokeStyle: this.theme.text, lineWidth: 3 }).stroke();
    }
    for (const point of this.ink) disc(pixel(point), 4, this.theme.text);
    Object.assign(pen, {
      font: `700 15px ${this.theme.font}`,
      textAlign: "center",
      textBaseline: "middle",
    });
    for (const [i, center] of centroids.entries()) {
      const chosen = selected?.kind === "centroid" && selected.index === i;
      disc(center, CENTROID_RADIUS + (chosen ? 5 : 1.5), this.theme.text);
      disc(center, CENTROID_RADIUS, movie.colors[i]);
      disc(center, CENTROID_RADIUS - 4, "#fff");
      Object.assign(pen, { fillStyle: "#1b2430" }).fillText(i + 1, center[0], center[1] + 1);
    }
  }

  /** The centroid within reach of a pixel, or -1. */
  centroidAt(x, y) {
    const near = ([cx, cy]) =>
      Math.hypot(this.view.x(cx) - x, this.view.y(cy) - y) <= CENTROID_RADIUS + 5;
    return this.centroids.findLastIndex(near);
  }
}
