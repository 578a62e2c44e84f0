// Paints the Scene that kmeans_core/figures/scene.py sends: one panel, or a grid of pairs.

import { paintAxes } from "../../canvas/web/axes.js";
import {
  BADGE_RADIUS,
  byShade,
  disc,
  GRAY,
  markRadius,
  paintBadge,
  paintLabels,
  paintMarks,
  ring,
  stroke,
} from "../../canvas/web/marks.js";
import { unpack } from "../../canvas/web/packed.js";
import { Surface } from "../../canvas/web/surface.js";
import { innerArea, MARGIN, Viewport } from "../../canvas/web/viewport.js";

const PANEL_GAP = 8;
const NAMED_IF_CHOSEN = 120; // rows at most
const LABELS_TRIED = 400;
const NO_MARGIN = { left: 4, right: 4, top: 4, bottom: 4 };

export class Panels extends Surface {
  /** `chosen` is 1 for each drawn row that is selected; null if none is. */
  chosen = null;
  added = []; // for each axis: the places of selected rows that are not among those drawn
  outline = null; // {panel, pixels} of a lasso or box in the making
  cursor = null; // the keyboard's pointer
  hasNames = false;

  open(sent) {
    const places = sent.places.map((text) => unpack(text, Float32Array));
    const isSameView = sent.view_id === this.scene?.view_id;
    const hollow = new Uint8Array(places[0].length);
    for (const row of unpack(sent.hollow, Uint32Array)) hollow[row] = 1;
    this.scene = {
      ...sent,
      hollow,
      shades: unpack(sent.shades, Uint16Array),
      row_numbers: unpack(sent.row_numbers, Uint32Array),
      outlines: sent.outlines.map((text) => unpack(text, Float32Array)),
    };
    this.panels = sent.panels.map((axes, index) => {
      const view = isSameView ? this.panels[index].view : new Viewport();
      view.box = sent.boxes[index];
      return { index, axes, view, points: { x: places[axes[0]], y: places[axes[1]] } };
    });
    Object.assign(this, { chosen: null, added: [], cursor: null });
  }

  panelAt(pixel) {
    return this.panels?.find(({ view }) => view.holds(...pixel));
  }

  radiusIn({ view, points }) {
    const room = Math.min(1, Math.sqrt((view.area[2] * view.area[3]) / 250_000));
    return Math.min(7, Math.max(1, 1.15 * markRadius(points.x.length) * room) * view.zoom ** 0.35);
  }

  /** In pixels. A grid has none, since they would hide too much. */
  badges({ view, axes, points }) {
    const { is_by_cluster, middles, shades } = this.scene;
    const shown = this.panels.length === 1 && is_by_cluster ? middles : [];
    const found = shown.map(
      (at) => at[axes[0]] !== null && [view.x(at[axes[0]]), view.y(at[axes[1]])],
    );
    // One that would hide most of its cluster stands beside it.
    const hidden = shown.map(() => 0);
    for (let row = 0; row < shades.length; row += Math.ceil(shades.length / 1000)) {
      const [x, y] = found[shades[row]] || [];
      const away = Math.hypot(view.x(points.x[row]) - x, view.y(points.y[row]) - y);
      hidden[shades[row]] += away < BADGE_RADIUS ? 1 : -1;
    }
    const aside = (x) => x + (x > this.width / 2 ? -2.5 : 2.5) * BADGE_RADIUS;
    return found.map((at, cluster) => (at && hidden[cluster] > 0 ? [aside(at[0]), at[1]] : at));
  }

  repaint() {
    if (!this.scene) return;
    const { scene } = this;
    const pen = this.beginStill();
    const side = scene.rulers.length - 1;
    const margin = scene.rulers.some((ruler) => ruler.title) ? MARGIN : NO_MARGIN;
    const [left, top, ...whole] = innerArea(this.width, this.height, margin);
    const [wide, high] = whole.map((size) => (size + PANEL_GAP) / side);
    const isChosen = (row) => this.chosen?.[row] ?? 1;
    const layers = [0, 1].map((on) =>
      byShade(scene.shades, (row) => isChosen(row) === on && !scene.hollow[row]),
    );
    for (const panel of this.panels) {
      const { view, axes } = panel;
      const [column, line] = [axes[0], axes[1] - 1];
      const area = [left + column * wide, top + line * high, wide - PANEL_GAP, high - PANEL_GAP];
      view.fit(area, scene.is_to_scale);
      const rulers = axes.map((axis) => scene.rulers[axis]);
      paintAxes(pen, rulers, view, this.theme, [line === side - 1, column === 0]);
      pen.save();
      view.clip(pen);
      this.paintOutlines(pen, view);
      this.paintRows(pen, panel, layers);
      this.paintWords(pen, panel);
      pen.restore();
    }
    this.paintOverlay();
  }

  paintOutlines(pen, view) {
    const [x = [], y] = this.scene.outlines;
    Object.assign(pen, { strokeStyle: GRAY, lineWidth: 0.8 }).beginPath();
    for (let i = 1; i < x.length; i++) {
      if (!Number.isNaN(x[i]))
        pen[Number.isNaN(x[i - 1]) ? "moveTo" : "lineTo"](view.x(x[i]), view.y(y[i]));
    }
    pen.stroke();
  }

  paintRows(pen, panel, layers) {
    const { scene, theme, chosen } = this;
    const { view, points, axes } = panel;
    const radius = this.radiusIn(panel);
    const pixel = (row) => [view.x(points.x[row]), view.y(points.y[row])];
    for (const [on, groups] of layers.entries()) {
      pen.globalAlpha = on ? 0.85 : 0.24;
      for (const [shade, rows] of groups) {
        const style = { color: scene.colors[shade], marker: scene.markers[shade] };
        paintMarks(pen, view, points, rows, { ...style, radiusOf: () => radius });
      }
    }
    scene.hollow.forEach((isHollow, row) => {
      if (!isHollow) return;
      pen.globalAlpha = chosen && !chosen[row] ? 0.2 : 0.8;
      ring(pen, pixel(row), radius + 1, scene.colors[scene.shades[row]], 1);
    });
    pen.globalAlpha = 1;
    const [x = [], y] = axes.map((axis) => this.added[axis]);
    const added = Array.from(x, (place, i) => [view.x(place), view.y(y[i])]);
    if (this.size <= 30) {
      const drawn = chosen ? [...chosen.keys()].filter((row) => chosen[row]).map(pixel) : [];
      for (const at of [...drawn, ...added]) ring(pen, at, radius + 4, theme.text, 2);
    } else for (const at of added) disc(pen, at, radius, GRAY);
  }

  /** Arrows, the clusters' numbers, and as many names as there is room for. */
  paintWords(pen, panel) {
    const { scene, theme, chosen } = this;
    const { view, points } = panel;
    const badges = this.badges(panel);
    const around = ([x, y]) => [x - BADGE_RADIUS, y - BADGE_RADIUS, 28, 28];
    const taken = badges.filter(Boolean).map(around);
    const [from, reach] = [[view.x(0), view.y(0)], 0.42 * Math.min(view.area[2], view.area[3])];
    const tips = scene.arrows.map(({ label, x, y }) => {
      const [to, turn] = [[from[0] + reach * x, from[1] - reach * y], Math.atan2(-y, x)];
      const barb = (by) => [to[0] - 9 * Math.cos(turn + by), to[1] - 9 * Math.sin(turn + by)];
      pen.globalAlpha = 0.6;
      stroke(pen, [from, to, barb(0.4), to, barb(-0.4)], theme.text, 1.2);
      return [label, ...to];
    });
    const inView = tips.filter(([, x, y]) => view.holds(x, y));
    paintLabels(pen, view, inView, 4, theme, { size: 14, taken });
    const labels = [];
    const isNamed = this.hasNames || (chosen && scene.has_names && this.size <= NAMED_IF_CHOSEN);
    for (let row = 0; isNamed && row < scene.names.length; row++) {
      const at = [view.x(points.x[row]), view.y(points.y[row])];
      if (view.holds(...at) && (!chosen || chosen[row])) labels.push([scene.names[row], ...at]);
      if (labels.length === LABELS_TRIED) break;
    }
    paintLabels(pen, view, labels, this.radiusIn(panel) + 2, theme, { size: 12, taken });
    for (const [cluster, at] of badges.entries())
      if (at) paintBadge(pen, at, cluster, scene.cluster_colors[cluster], theme);
  }

  paintOverlay() {
    const pen = this.beginOverlay();
    const { outline, cursor, theme } = this;
    if (outline) {
      pen.setLineDash([5, 3]);
      stroke(pen, [...outline.pixels, outline.pixels[0]], theme.text, 1.5);
      Object.assign(pen, { fillStyle: `${GRAY}30` }).fill("evenodd");
      pen.setLineDash([]);
    }
    if (cursor) {
      const [x, y] = cursor;
      stroke(pen, [[x - 12, y], [x + 12, y], cursor, [x, y - 12], [x, y + 12]], theme.text, 2);
    }
  }

  /** Marks the drawn rows inside a polygon of places, before the server has said so. */
  chooseWithin({ points }, polygon) {
    const heights = polygon.map(([, y]) => y);
    const [low, high] = [Math.min(...heights), Math.max(...heights)];
    const [xs, ys] = [Float64Array.from(polygon, ([x]) => x), Float64Array.from(heights)];
    this.choose((row) => {
      const x = points.x[row];
      const y = points.y[row];
      let inside = false;
      for (let i = 0, j = xs.length - 1; y >= low && y <= high && i < xs.length; j = i++) {
        if (
          ys[i] > y !== ys[j] > y &&
          x < xs[i] + ((y - ys[i]) * (xs[j] - xs[i])) / (ys[j] - ys[i])
        )
          inside = !inside;
      }
      return inside;
    });
  }

  /** With no test, nothing is selected. `size` counts the rows that are not drawn too. */
  choose(isChosen, added = [], size = undefined) {
    const before = this.chosen;
    this.chosen = isChosen && this.scene.hollow.map((_, row) => (isChosen(row) ? 1 : 0));
    this.size = size ?? this.chosen?.reduce((sum, on) => sum + on, 0);
    this.added = added;
    // The server's answer to a lasso is mostly what is painted already.
    const isSame = before?.every((on, row) => on === this.chosen?.[row]);
    if (!isSame || added[0]?.length) this.repaint();
  }
}
