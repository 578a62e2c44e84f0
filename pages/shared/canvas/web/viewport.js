// Maps places to pixels and back, with zoom, and marks the axes in the file's units.

const MARGIN = { left: 74, right: 8, top: 8, bottom: 46 };
const DAY = 86_400_000;

export class Viewport {
  constructor() {
    this.box = [0, 1, 0, 1];
    this.reset();
  }

  reset() {
    this.zoom = 1;
    this.middle = null;
  }

  /** Call before drawing. Both axes get one scale if they can, so that near looks near. */
  fit(width, height, flat) {
    const [left, right, bottom, top] = this.box;
    this.area = [
      MARGIN.left,
      MARGIN.top,
      width - MARGIN.left - MARGIN.right,
      height - MARGIN.top - MARGIN.bottom,
    ];
    let [kx, ky] = [this.area[2] / (right - left), this.area[3] / (top - bottom)];
    const lopsided = Math.max((right - left) / (top - bottom), (top - bottom) / (right - left)) > 6;
    if (!lopsided && !flat) kx = ky = Math.min(kx, ky);
    const [x, y] = this.middle ?? [(left + right) / 2, (bottom + top) / 2];
    Object.assign(this, { kx: kx * this.zoom, ky: ky * this.zoom, x0: x, y0: y });
  }

  x(place) {
    return this.area[0] + this.area[2] / 2 + (place - this.x0) * this.kx;
  }

  y(place) {
    return this.area[1] + this.area[3] / 2 - (place - this.y0) * this.ky;
  }

  placeAt(x, y) {
    return [this.x0 + (x - this.x(this.x0)) / this.kx, this.y0 - (y - this.y(this.y0)) / this.ky];
  }

  holds(x, y) {
    const [left, top, width, height] = this.area;
    return x >= left && x <= left + width && y >= top && y <= top + height;
  }

  pan(dx, dy) {
    this.middle = [this.x0 - dx / this.kx, this.y0 + dy / this.ky];
    [this.x0, this.y0] = this.middle;
  }

  /** Zoom, keeping the place under a pixel (or else the middle) where it is. */
  zoomBy(factor, pixel) {
    const zoom = Math.min(Math.max(this.zoom * factor, 0.5), 1000);
    const [x, y] = pixel ? this.placeAt(...pixel) : [this.x0, this.y0];
    const shrink = this.zoom / zoom;
    this.middle = [x + (this.x0 - x) * shrink, y + (this.y0 - y) * shrink];
    this.zoom = zoom;
  }
}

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
    notation: compact ? "compact" : "standard",
    maximumSignificantDigits: compact ? 4 : 12,
  };
  return values
    .filter((value) => value >= low && value <= high)
    .map((value) => [toPlace(ruler, value), write(ruler, value, options)]);
}
