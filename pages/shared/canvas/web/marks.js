// Rows as marks on a canvas: painting them, naming them, and finding the one under the pointer.
// `points` is {x, y}, two arrays of places.

export const GRAY = "#8a919c";
export const BADGE_RADIUS = 13;
const SHAPED_UP_TO = 2500; // More rows than this are too small for shapes to tell apart.
const LONGEST_LABEL = 24;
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

export function markRadius(rows) {
  return Math.min(8, Math.max(1, 34 / rows ** 0.36));
}

export function traceMark(pen, marker, x, y, radius) {
  pen.beginPath();
  if (marker in OUTLINES)
    for (const [dx, dy] of OUTLINES[marker]) pen.lineTo(x + dx * radius, y + dy * radius);
  else pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.closePath();
}

/** The rows of each shade. */
export function byShade(shades, keeps = () => true) {
  const groups = new Map();
  shades.forEach((shade, row) => {
    if (!keeps(row)) return;
    if (!groups.has(shade)) groups.set(shade, []);
    groups.get(shade).push(row);
  });
  return groups;
}

export function paintMarks(pen, view, points, rows, { color, marker, radiusOf }) {
  const shaped = points.x.length <= SHAPED_UP_TO || view.zoom > 3;
  pen.fillStyle = color;
  for (const row of rows) {
    const x = view.x(points.x[row]);
    const y = view.y(points.y[row]);
    if (!view.holds(x, y)) continue;
    const size = radiusOf(row);
    if (shaped) {
      traceMark(pen, marker, x, y, size);
      pen.fill();
    } else pen.fillRect(x - size, y - size, 2 * size, 2 * size);
  }
}

export function stroke(pen, pixels, strokeStyle, lineWidth) {
  Object.assign(pen, { strokeStyle, lineWidth }).beginPath();
  for (const pixel of pixels) pen.lineTo(...pixel);
  pen.stroke();
}

export function disc(pen, center, radius, fillStyle) {
  Object.assign(pen, { fillStyle });
  traceMark(pen, "circle", ...center, radius);
  pen.fill();
}

export function ring(pen, center, radius, strokeStyle, lineWidth) {
  Object.assign(pen, { strokeStyle, lineWidth });
  traceMark(pen, "circle", ...center, radius);
  pen.stroke();
}

/** A cluster's number in a circle of its color. */
export function paintBadge(pen, center, cluster, color, theme, chosen = false) {
  disc(pen, center, BADGE_RADIUS + (chosen ? 5 : 1.5), theme.text);
  disc(pen, center, BADGE_RADIUS, color);
  disc(pen, center, BADGE_RADIUS - 4, "#fff");
  Object.assign(pen, { font: `700 15px ${theme.font}`, fillStyle: "#1b2430" });
  Object.assign(pen, { textAlign: "center", textBaseline: "middle" });
  pen.fillText(cluster + 1, center[0], center[1] + 1, 17);
}

/** The last of the badges that a pixel is on, or -1. */
export function badgeAt(centers, [x, y], reach = BADGE_RADIUS + 5) {
  return centers.findLastIndex((at) => at && Math.hypot(at[0] - x, at[1] - y) <= reach);
}

/**
 * Each of `labels` is [text, x, y] in pixels. It goes on the first side where it covers no other
 * and nothing in `taken`, inside the view. If there is none, it is left out, unless `all`.
 */
export function paintLabels(pen, view, labels, gap, theme, { size = 13, all, taken = [] } = {}) {
  const [left, top, width, height] = view.area;
  const high = size * theme.scale + 2;
  Object.assign(pen, { font: `${high - 2}px ${theme.font}`, textAlign: "left" });
  Object.assign(pen, { textBaseline: "top", lineJoin: "round", lineWidth: 3, globalAlpha: 1 });
  Object.assign(pen, { fillStyle: theme.text, strokeStyle: theme.paper });
  for (const [name, x, y] of labels) {
    const text = name.length > LONGEST_LABEL ? `${name.slice(0, LONGEST_LABEL - 1)}…` : name;
    const wide = pen.measureText(text).width;
    const spots = [
      [x - wide / 2, y - gap - high],
      [x + gap + 1, y - high / 2],
      [x - wide / 2, y + gap + 2],
      [x - gap - wide - 1, y - high / 2],
    ].map(([a, b]) => [
      Math.max(left, Math.min(a, left + width - wide)),
      Math.max(top, Math.min(b, top + height - high)),
    ]);
    const isFree = ([a, b]) =>
      !taken.some(([c, d, w, h]) => a < c + w && c < a + wide && b < d + h && d < b + high);
    const spot = spots.find(isFree) ?? (all && spots[0]);
    if (!spot) continue;
    taken.push([...spot, wide + 3, high]);
    pen.strokeText(text, ...spot);
    pen.fillText(text, ...spot);
  }
}

/** The nearest row within `reach` pixels, or null. */
export function rowAt(points, view, [x, y], reach) {
  let [found, nearest] = [null, reach ** 2];
  for (let row = 0; row < points.x.length; row++) {
    const gap = (view.x(points.x[row]) - x) ** 2 + (view.y(points.y[row]) - y) ** 2;
    if (gap <= nearest) [found, nearest] = [row, gap];
  }
  return found;
}
