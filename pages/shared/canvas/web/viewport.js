// Maps places to pixels and back, with zoom.

export const MARGIN = { left: 74, right: 8, top: 8, bottom: 46 };

/** The part of a canvas that is left for the rows: [left, top, width, height]. */
export function innerArea(width, height, margin = MARGIN) {
  const { left, right, top, bottom } = margin;
  return [left, top, width - left - right, height - top - bottom];
}

export class Viewport {
  constructor() {
    this.box = [0, 1, 0, 1];
    this.reset();
  }

  reset() {
    this.zoom = 1;
    this.middle = null;
  }

  /** Call before drawing. With `toScale`, both axes get one scale, so that near looks near. */
  fit(area, toScale) {
    const [left, right, bottom, top] = this.box;
    this.area = area;
    let [kx, ky] = [area[2] / (right - left), area[3] / (top - bottom)];
    if (toScale) kx = ky = Math.min(kx, ky);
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

  clip(pen) {
    pen.beginPath();
    pen.rect(...this.area);
    pen.clip();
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
