// The map: its tools and keys, and the messages to and from Python.
//
// In: {scene, scene_id, highlight, answers}. `scene` is null if we said that we have it, and
// `answers` is the id of the last pick that `highlight` takes into account.
// Out, as one state value: {have, pick}.

import { make } from "../../canvas/web/elements.js";
import { BADGE_RADIUS, badgeAt, rowAt } from "../../canvas/web/marks.js";
import { unpack } from "../../canvas/web/packed.js";
import { savePicture } from "../../canvas/web/picture.js";
import { watchPointer } from "../../canvas/web/pointer.js";
import { Panels } from "./panels.js";

const TOOLS = ["lasso", "box", "move"];
const NAMED_AT_FIRST = 60; // rows at most
const KEY_STEP = 12; // pixels
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const maps = new WeakMap();

const corners = ([a, b], [c, d]) => [
  [a, b],
  [c, b],
  [c, d],
  [a, d],
];

class RowMap {
  constructor(root) {
    this.root = root;
    this.surface = new Panels(this.part("chart"), this.part("tip"));
    this.pick = null;
    // A finger scrolls the page until a tool is pressed, and again after that tool has been used.
    this.use(matchMedia("(pointer: coarse)").matches ? null : "lasso", false);
    for (const tool of TOOLS)
      this.part(tool).onclick = () =>
        this.use(this.isArmed && tool === this.tool ? null : tool, true);
    this.part("zoom-in").onclick = () => this.zoom(1.6);
    this.part("zoom-out").onclick = () => this.zoom(1 / 1.6);
    this.part("zoom-reset").onclick = () => this.resetZoom();
    this.part("save").onclick = () => this.save();
    this.part("names").onchange = ({ target }) => {
      this.wantsNames = this.surface.hasNames = target.checked;
      this.surface.repaint();
    };
    const { canvas } = this.surface;
    canvas.onkeydown = (event) => this.onKey(event);
    canvas.onkeyup = (event) => event.key === "Shift" && this.closeOutline();
    canvas.onblur = () => this.dropOutline();
    watchPointer(this.surface, {
      hover: (pixel) => this.hover(pixel),
      press: (pixel, event) => this.gesture(pixel, event.pointerType === "touch"),
      cancel: () => this.dropOutline(),
      zoom: (factor, pixel) => this.zoom(factor, pixel),
    });
    this.surface.watch(
      () => this.surface.repaint(),
      () => maps.delete(root),
    );
  }

  part(name) {
    return this.root.querySelector(`.${name}`);
  }

  use(tool, isArmed) {
    Object.assign(this, { tool, isArmed: isArmed && tool !== null });
    for (const name of TOOLS) this.part(name).setAttribute("aria-pressed", name === tool);
  }

  receive({ scene, scene_id, highlight, answers }, setState) {
    const { surface } = this;
    this.setState = setState;
    if (scene_id !== surface.scene?.id) {
      if (!scene) return this.report();
      this.open(scene);
    } else if (answers < (this.pick?.id ?? 0)) return;
    const bits = highlight && unpack(highlight.drawn, Uint8Array);
    const added = highlight?.added.map((text) => unpack(text, Float32Array));
    surface.choose(bits && ((row) => (bits[row >> 3] >> (row & 7)) & 1), added, highlight?.size);
  }

  open(scene) {
    const { surface } = this;
    surface.open(scene);
    const isFew = scene.names.length <= NAMED_AT_FIRST && scene.panels.length === 1;
    this.part("names-option").hidden = !scene.names.length;
    this.part("names").checked = surface.hasNames = this.wantsNames ?? (isFew && scene.has_names);
    const entries = (scene.is_by_cluster ? [] : scene.legend).map((text, i) => {
      const dot = make("i");
      dot.style.background = scene.colors[i];
      return make("span", {}, dot, text);
    });
    this.part("legend").replaceChildren(...entries);
    surface.fillScreen();
    this.showZoom();
  }

  report() {
    this.setState("message", { have: this.surface.scene?.id, pick: this.pick, sent: Date.now() });
  }

  send(pick) {
    const id = Math.max(Date.now(), (this.pick?.id ?? 0) + 1);
    this.pick = { id, scene: this.surface.scene.id, ...pick };
    this.report();
  }

  /** What is under a pixel: {cluster}, {row} or nothing. */
  target(pixel, reach = 9) {
    const { surface } = this;
    const panel = surface.panelAt(pixel);
    if (!panel) return {};
    const cluster = badgeAt(surface.badges(panel), pixel, BADGE_RADIUS);
    if (cluster >= 0) return { cluster };
    const row = rowAt(panel.points, panel.view, pixel, surface.radiusIn(panel) + reach);
    return row === null ? {} : { row };
  }

  hover(pixel, reach) {
    const { surface } = this;
    const { scene } = surface;
    const { cluster, row } = this.target(pixel, reach);
    const idle = this.tool === "move" ? "grab" : "crosshair";
    surface.canvas.style.cursor = (cluster ?? row) === undefined ? idle : "pointer";
    if (cluster !== undefined) return surface.showTip([scene.legend[cluster]], pixel);
    if (row === undefined) return surface.showTip(null);
    const name = make("b", {}, scene.names[row] || `Row ${scene.row_numbers[row]}`, "\n");
    const cells = Object.entries(scene.cells).map(
      ([head, all]) => `${head}: ${all[row] || "blank"}`,
    );
    const picture = scene.thumbnails[row] && make("img", { src: scene.thumbnails[row], alt: "" });
    surface.showTip([name, picture, scene.legend[scene.shades[row]], ...cells], pixel);
  }

  click(pixel, reach) {
    const { surface } = this;
    const { cluster, row } = this.target(pixel, reach);
    if (cluster !== undefined) {
      surface.choose((each) => surface.scene.shades[each] === cluster);
      this.send({ kind: "cluster", index: cluster });
    } else if (row !== undefined) {
      surface.choose((each) => each === row);
      this.send({ kind: "row", index: row });
    } else this.clear();
  }

  clear() {
    if (!this.surface.chosen) return;
    this.surface.choose(null);
    this.send({ kind: "nothing" });
  }

  gesture(from, isTouch) {
    const { surface } = this;
    const panel = surface.panelAt(from);
    if (!panel) return null;
    const tool = isTouch && !this.isArmed ? null : (this.tool ?? "lasso");
    const gesture = {
      holdsTouch: Boolean(tool),
      click: (pixel) => this.click(pixel, isTouch ? 16 : 9),
    };
    if (tool === "lasso" || tool === "box") {
      const path = [from];
      gesture.drag = (pixel) => {
        if (Math.hypot(pixel[0] - path.at(-1)[0], pixel[1] - path.at(-1)[1]) > 4) path.push(pixel);
        surface.outline = { panel, pixels: tool === "box" ? corners(from, pixel) : path };
        surface.paintOverlay();
      };
      gesture.drop = () => {
        this.closeOutline();
        if (isTouch) this.use(null, false);
      };
    } else if (tool === "move") {
      gesture.drag = (_, step) => {
        panel.view.pan(...step);
        this.showZoom();
      };
    }
    return gesture;
  }

  closeOutline() {
    const { surface } = this;
    const { panel, pixels } = surface.outline ?? {};
    surface.outline = this.anchor = null;
    if (!panel || pixels.length < 3) return surface.paintOverlay();
    const polygon = pixels.map((pixel) => panel.view.placeAt(...pixel));
    surface.chooseWithin(panel, polygon);
    this.send({ kind: "region", index: panel.index, polygon });
  }

  dropOutline() {
    this.surface.outline = this.surface.cursor = this.anchor = null;
    this.surface.showTip(null);
    if (this.surface.scene) this.surface.paintOverlay();
  }

  onKey(event) {
    const { surface } = this;
    if (!surface.scene || event.altKey || event.ctrlKey || event.metaKey) return;
    const [left, top, width, height] = surface.panels[0].view.area;
    const at = surface.cursor ?? [left + width / 2, top + height / 2];
    const actions = {
      Enter: () => this.click(at, 60),
      Escape: () => (surface.outline ? this.dropOutline() : this.clear()),
      "+": () => this.zoom(1.6, at),
      "=": () => this.zoom(1.6, at),
      "-": () => this.zoom(1 / 1.6, at),
      0: () => this.resetZoom(),
    };
    if (event.key in ARROWS) this.moveCursor(at, ARROWS[event.key], event.shiftKey);
    else if (event.key in actions) actions[event.key]();
    else return;
    event.preventDefault();
  }

  /** At the edge of a zoomed map, the map moves instead. */
  moveCursor(at, [dx, dy], stretches) {
    const { surface } = this;
    const to = [at[0] + KEY_STEP * dx, at[1] + KEY_STEP * dy];
    const panel = surface.panelAt(at);
    const isOn = surface.panelAt(to) || surface.panelAt([to[0] + 8 * dx, to[1] + 8 * dy]);
    surface.cursor = isOn ? to : at;
    if (!isOn && !stretches && panel?.view.zoom > 1) {
      panel.view.pan(-4 * KEY_STEP * dx, -4 * KEY_STEP * dy);
      surface.repaint();
    }
    if (stretches) surface.showTip(null);
    if (stretches && panel) this.anchor ??= { panel, at };
    if (this.anchor)
      surface.outline = {
        panel: this.anchor.panel,
        pixels: corners(this.anchor.at, surface.cursor),
      };
    else this.hover(surface.cursor, 60);
    surface.paintOverlay();
  }

  zoom(factor, pixel) {
    const under = pixel && this.surface.panelAt(pixel);
    for (const { view } of under ? [under] : (this.surface.panels ?? []))
      view.zoomBy(factor, under && pixel);
    this.showZoom();
  }

  resetZoom() {
    for (const { view } of this.surface.panels) view.reset();
    this.showZoom();
  }

  showZoom() {
    this.part("zoom-reset").hidden = this.surface.panels?.every(({ view }) => !view.middle) ?? true;
    this.surface.repaint();
  }

  save() {
    const { scene, still, width, height, theme } = this.surface;
    const legend = scene.legend.slice(0, 30).map((text, i) => [text, scene.colors[i]]);
    savePicture({
      title: scene.title,
      note: scene.note,
      layers: [still],
      width,
      height,
      legend,
      theme,
    });
  }
}

export default function ({ parentElement, data, setStateValue }) {
  const root = parentElement.querySelector(".map");
  if (!maps.has(root)) maps.set(root, new RowMap(root));
  maps.get(root).receive(data, setStateValue);
}
