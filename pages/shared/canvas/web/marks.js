// Paints what stays still during a step: the axes and the rows.

import { NO_CLUSTER } from "./movie.js";
import { ticks } from "./viewport.js";

const GRAY = "#8a919c";
const SHAPED_UP_TO = 2500; // More rows than this are too small for shapes to tell apart.
const NAMED_UP_TO = 30;
const RINGS_UP_TO = 1500;
const polygon = (corners, turn, radius = () => 1.25) =>
  Array.from({ length: corners }, (_, i) => {
    const angle = turn + (2 * Math.PI * i) / corners;
    return [radius(i) * Math.sin(angle), -radius(i) * Math.cos(angle)];
  });
const OUTLINES = {
  square: polygon(4, Math.PI / 4),
  diamond: polygon(4, 0),
  "triangle-up": polygon(3, 0),
  "triangle-down": polygon(3, Math.PI),
  star: polygon(10, 0, (i) => (i % 2 ? 0.65 : 1.45)),
  cross: polygon(12, -Math.PI / 9, (i) => (i % 3 === 2 ? 0.55 : 1.25)),
};

export function rowRadius(movie) {
  return Math.min(8, Math.max(1, 34 / movie.names.length ** 0.36));
}

function mark(pen, marker, x, y, radius) {
  pen.beginPath();
  if (marker in OUTLINES)
    for (const [dx, dy] of OUTLINES[marker]) pen.lineTo(x + dx * radius, y + dy * radius);
  else pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

export function paintAxes(pen, movie, view, theme) {
  const [left, top, width, height] = view.area;
  const [[x0, y0], [x1, y1]] = [view.placeAt(left, top + height), view.placeAt(left + width, top)];
  const [across, up] = movie.rulers;
  const gridLine = (...box) => {
    pen.globalAlpha = 0.1;
    pen.fillRect(...box);
    pen.globalAlpha = 0.8;
  };
  pen.save();
  Object.assign(pen, {
    fillStyle: theme.text,
    font: `14px ${theme.font}`,
    textAlign: "center",
    textBaseline: "middle",
  });
  // Short numbers leave room for a fine grid, from which a class can read coordinates.
  const fine = ticks(across, x0, x1, 4).every(([, text]) => text.length < 4);
  const lines = (pixels, apart) => Math.max(4, Math.round(pixels / (fine ? 42 : apart)));
  for (const [place, text] of ticks(across, x0, x1, lines(width, 110))) {
    gridLine(view.x(place), top, 1, height);
    pen.fillText(text, view.x(place), top + height + 12);
  }
  pen.textAlign = "right";
  for (const [place, text] of up.title ? ticks(up, y0, y1, lines(height, 70)) : []) {
    gridLine(left, view.y(place), width, 1);
    pen.fillText(text, left - 5, view.y(place), left - 23);
  }
  Object.assign(pen, { globalAlpha: 1, textAlign: "center", font: `15px ${theme.font}` });
  pen.fillText(across.title, left + width / 2, top + height + 35, width);
  pen.rotate(-Math.PI / 2);
  pen.fillText(up.title, -(top + height / 2), 9, height);
  pen.restore();
}

export function paintRows(pen, movie, frame, view, theme) {
  const { places, names } = movie;
  const radius = rowRadius(movie);
  const at = (row) => [view.x(places[2 * row]), view.y(places[2 * row + 1])];
  const clusters = new Map();
  frame.labels.forEach((label, row) => {
    if (!clusters.has(label)) clusters.set(label, []);
    clusters.get(label).push(row);
  });
  pen.globalAlpha = frame.stand_out && frame.changed.length ? 0.55 : 0.85;
  for (const [label, rows] of clusters) {
    pen.fillStyle = label === NO_CLUSTER ? GRAY : movie.colors[label];
    for (const row of rows) {
      const [x, y] = at(row);
      const size = frame.chance
        ? radius * (0.35 + 1.7 * Math.sqrt(frame.chance[row] / 255))
        : radius;
      if (names.length <= SHAPED_UP_TO) mark(pen, movie.markers[label], x, y, size);
      else pen.fillRect(x - size, y - size, 2 * size, 2 * size);
    }
  }
  Object.assign(pen, { globalAlpha: 1, strokeStyle: theme.text, lineWidth: radius > 3 ? 2 : 1 });
  for (const row of frame.stand_out ? frame.changed : []) {
    const [x, y] = at(row);
    pen.fillStyle = movie.colors[frame.labels[row]];
    if (frame.changed.length > RINGS_UP_TO) {
      pen.fillRect(x - radius - 0.5, y - radius - 0.5, 2 * radius + 1, 2 * radius + 1);
    } else {
      mark(pen, movie.markers[frame.labels[row]], x, y, radius * 1.15 + 1);
      pen.stroke();
    }
  }
  Object.assign(pen, { fillStyle: theme.text, font: `15px ${theme.font}`, textAlign: "center" });
  if (names.length <= NAMED_UP_TO) {
    names.forEach((name, row) => {
      pen.fillText(name.slice(0, 14), at(row)[0], at(row)[1] - radius - 9);
    });
  }
}

/** The nearest drawn row within `reach` pixels, or null. */
export function rowAt(movie, view, x, y, reach) {
  let [found, nearest] = [null, reach ** 2];
  for (let row = 0; row < movie.names.length; row++) {
    const gap =
      (view.x(movie.places[2 * row]) - x) ** 2 + (view.y(movie.places[2 * row + 1]) - y) ** 2;
    if (gap <= nearest) [found, nearest] = [row, gap];
  }
  return found;
}
