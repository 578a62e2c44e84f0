// Marks the axes in the file's units.

const DAY = 86_400_000;
const LONGEST_NAME = 14;

function toValue(ruler, place) {
  const value = place * ruler.spread + ruler.center;
  return ruler.log_scale
    ? Math.sign(value) * Math.expm1(Math.min(Math.abs(value), 200)) * ruler.log_scale
    : value;
}

function toPlace(ruler, value) {
  const plain = ruler.log_scale
    ? Math.sign(value) * Math.log1p(Math.abs(value) / ruler.log_scale)
    : value;
  return (plain - ruler.center) / ruler.spread;
}

function write(ruler, value, options) {
  if (ruler.is_date && Math.abs(value) < 1e6)
    return new Date(value * DAY).toISOString().slice(0, 10);
  return (value || 0).toLocaleString("en-US", options);
}

/** A place on an axis, in the file's units. */
export function reading(ruler, place) {
  const value = toValue(ruler, place);
  const digits =
    Math.abs(value) < 1e6 ? { maximumSignificantDigits: 6 } : { maximumFractionDigits: 0 };
  return write(ruler, Math.abs(value) < 1e-12 * ruler.spread ? 0 : value, digits);
}

/** About `wanted` round values between two places, each as [place, text]. */
export function ticks(ruler, from, to, wanted) {
  if (ruler.names.length) {
    const seen = [...ruler.names.entries()].filter(([place]) => place >= from && place <= to);
    return seen
      .filter((_, i) => i % Math.ceil(seen.length / (2 * wanted)) === 0)
      .map(([place, name]) => [place, name.slice(0, LONGEST_NAME)]);
  }
  const [low, high] = [toValue(ruler, from), toValue(ruler, to)];
  const rough = (high - low) / wanted;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((times) => times * power >= rough * 0.8);
  let values = Array.from({ length: wanted * 2 }, (_, i) => (Math.ceil(low / step) + i) * step);
  const curved = ruler.log_scale && (to - from) * ruler.spread > 1.5;
  if (curved) {
    const evenly = Array.from({ length: wanted + 1 }, (_, i) =>
      toValue(ruler, from + ((to - from) * i) / wanted),
    );
    const round = (value) =>
      Math.abs(value) < ruler.log_scale / 3 ? 0 : Number(value.toPrecision(1));
    values = [...new Set(evenly.map(round))];
  }
  const compact = Math.max(-low, high) >= 1e6 && (curved || step > Math.max(-low, high) / 100);
  const options = {
    useGrouping: !ruler.is_year,
    notation: compact ? "compact" : "standard",
    maximumSignificantDigits: compact ? 4 : 12,
  };
  return values
    .filter((value) => value >= low && value <= high)
    .filter((value) => ruler.degrees !== "north" || Math.abs(value) <= 90)
    .map((value) => {
      const turns = ruler.degrees === "east" && Math.abs(value) > 180 ? Math.round(value / 360) : 0;
      return [toPlace(ruler, value), write(ruler, value - 360 * turns, options)];
    });
}

/** The title, cut short if need be, so that it is never squeezed. */
function fitted(pen, text, room) {
  let kept = text.length;
  const cut = () => (kept < text.length ? `${text.slice(0, kept)}…` : text);
  while (kept > 1 && pen.measureText(cut()).width > room) kept--;
  return cut();
}

/** An axis with no title has no marks either. `shown` says which of the two get their texts. */
export function paintAxes(pen, [across, up], view, theme, shown = [true, true]) {
  const [left, top, width, height] = view.area;
  const [[x0, y0], [x1, y1]] = [view.placeAt(left, top + height), view.placeAt(left + width, top)];
  const gridLine = (...box) => {
    pen.globalAlpha = 0.1;
    pen.fillRect(...box);
    pen.globalAlpha = 0.8;
  };
  const small = width < 420;
  const font = (size) => `${size * theme.scale - (small ? 2 : 0)}px ${theme.font}`;
  pen.save();
  Object.assign(pen, { fillStyle: theme.text, font: font(14) });
  Object.assign(pen, { textAlign: "center", textBaseline: "middle" });
  // Short numbers leave room for a fine grid, from which a class can read coordinates.
  const fine = view.kx === view.ky && ticks(across, x0, x1, 4).every(([, text]) => text.length < 4);
  const lines = (pixels, apart) => Math.max(2, Math.round(pixels / (fine ? 42 : apart)));
  const marks = across.title ? ticks(across, x0, x1, lines(width, 100)) : [];
  for (const [place, text] of marks) {
    gridLine(view.x(place), top, 1, height);
    if (shown[0])
      pen.fillText(fitted(pen, text, width / marks.length + 8), view.x(place), top + height + 12);
  }
  pen.textAlign = "right";
  for (const [place, text] of up.title ? ticks(up, y0, y1, lines(height, 60)) : []) {
    gridLine(left, view.y(place), width, 1);
    if (shown[1]) pen.fillText(text, left - 5, view.y(place), left - 23);
  }
  Object.assign(pen, { globalAlpha: 1, textAlign: "center", font: font(15) });
  if (shown[0])
    pen.fillText(fitted(pen, across.title, width + 10), left + width / 2, top + height + 35);
  pen.rotate(-Math.PI / 2);
  if (shown[1]) pen.fillText(fitted(pen, up.title, height + 10), -(top + height / 2), 10);
  pen.restore();
}
