// The player: which step is showing, the controls, and the messages to and from Python.
//
// In: {movie, movie_id, working, can_keep, can_undo}. `movie` is null if we said that we have it.
// A file that stands alone gives `workings` instead, and has nowhere to send anything.
// Out, as one state value: {have, inspect, actions}. Actions are numbered and sent again with
// each message, because Streamlit may merge quick messages and keep only the last.

import { Chart } from "./chart.js";
import { watchGestures } from "./gestures.js";
import { recall, remember } from "./memory.js";
import { checksum, openMovie } from "./movie.js";
import { showCentroids, showCurve, showWorking } from "./panels.js";

const OPTIONS = ["regions", "lines", "trails"];
const LEFT_AT = "kmeans-explorer-player";
const players = new WeakMap();

class Player {
  constructor(root) {
    this.root = root;
    this.chart = new Chart(this.part("chart"), this.part("tip"));
    this.actions = [];
    this.selected = null;
    this.timer = null;
    const clicks = {
      first: () => this.jump(0),
      back: () => this.jump(this.step - 1),
      next: () => this.jump(this.step + 1),
      last: () => this.jump(this.lastStep),
      play: () => (this.timer ? this.pause() : this.play()),
      restart: () => this.send({ kind: "restart" }),
      undo: () => this.send({ kind: "undo" }),
      draw: () => this.setDrawing(!this.isDrawing, true),
      remove: () => this.send({ kind: "remove", row: this.selected.index }),
      keep: () => this.send({ kind: "keep" }),
      "zoom-in": () => this.zoomBy(1.6),
      "zoom-out": () => this.zoomBy(1 / 1.6),
      "zoom-reset": () => {
        this.chart.view.reset();
        this.zoomed();
      },
    };
    for (const [name, action] of Object.entries(clicks)) this.part(name).onclick = action;
    for (const name of OPTIONS) this.part(name).onchange = () => this.paint();
    this.part("timeline").oninput = (event) => this.jump(Number(event.target.value));
    this.keys = {
      ArrowLeft: clicks.back,
      ArrowRight: clicks.next,
      Home: clicks.first,
      End: clicks.last,
      " ": clicks.play,
      r: () => this.selectNext("row", this.workings?.worked ?? [...this.movie.names.keys()]),
      c: () => this.selectNext("centroid", [...this.movie.frames[this.step].centroids.keys()]),
      Escape: () => this.select(null),
    };
    watchGestures(this.chart, this);
    this.watchPage();
  }

  part(name) {
    return this.root.querySelector(`.${name}`);
  }

  get lastStep() {
    return this.movie.frames.length - 1;
  }

  /** Keys, size and theme, for as long as the player is on the page. */
  watchPage() {
    const onKey = (event) => {
      const target = event.composedPath()[0];
      const typing = target.closest?.(
        "input:not([type=checkbox]), textarea, select, [role=slider], [role=radio], [role=tab], [role=grid]",
      );
      const pressing = event.key === " " && target.closest?.("button, summary, input, a");
      const action = this.keys[event.key];
      if (
        !action ||
        !this.movie ||
        typing ||
        pressing ||
        event.altKey ||
        event.ctrlKey ||
        event.metaKey
      )
        return;
      if (event.key.length === 1 && event.key !== " " && target !== this.chart.canvas) return;
      event.preventDefault();
      event.stopPropagation();
      action();
    };
    document.addEventListener("keydown", onKey, true);
    this.chart.watch(
      () => {
        const { chart, movie } = this;
        chart.repaint();
        if (!movie || chart.view.zoom !== 1 || chart.holdsAllOf(movie)) return;
        chart.view.box = movie.box;
        chart.repaint();
      },
      () => {
        document.removeEventListener("keydown", onKey, true);
        this.pause();
        players.delete(this.root);
      },
    );
  }

  receive(data, setState) {
    Object.assign(this, { setState, workings: data.workings });
    this.keepingFocus(() => {
      this.part("keep").hidden = !data.can_keep;
      this.part("undo").hidden = !data.can_undo;
      this.part("restart").hidden = this.part("drag-hint").hidden = !setState;
      if (data.movie_id !== this.movie?.id) {
        if (!data.movie) return this.report();
        this.open(openMovie(data.movie));
      }
      this.showSums(data.working);
    });
  }

  showSums(working) {
    const close = () => this.select(null);
    showWorking(this.part("working"), this.selected && working, this.movie.colors, close);
    this.part("remove").hidden = !(this.movie.click === "draw" && this.selected?.kind === "row");
  }

  open(movie) {
    const { view } = this.chart;
    const sameRows = movie.rows_id === this.movie?.rows_id;
    if (!sameRows) view.reset();
    if (!sameRows || !movie.ending)
      this.setDrawing(!movie.ending && movie.click === "draw", this.drawsByTouch);
    // The chart stays still under the hand that draws or drags on it.
    if (view.zoom === 1 && !(sameRows && this.chart.holdsAllOf(movie))) view.box = movie.box;
    this.pause();
    this.chart.fillScreen();
    Object.assign(this, { movie, selected: null, runId: checksum(movie) });
    this.part("draw").hidden = movie.click !== "draw";
    this.part("timeline").max = this.lastStep;
    this.part("note").textContent = movie.note;
    this.part("regions-option").hidden = movie.snap;
    this.part("zoom-reset").hidden = view.zoom === 1;
    this.show(this.resume(), 0);
    this.root.disabled = false;
  }

  /** The step that this run was left at, in this tab. The ticked options come back too. */
  resume() {
    const left = recall(LEFT_AT);
    for (const name of left ? OPTIONS : []) this.part(name).checked = left.options[name];
    return left?.run === this.runId ? left.step : this.movie.start_at;
  }

  report() {
    if (this.workings) return this.showSums(this.selected && this.lookUp(this.selected));
    const inspect = this.selected && { ...this.selected, frame: this.step };
    const have = this.movie?.id ?? null;
    this.setState("message", { have, inspect, actions: this.actions, sent: Date.now() });
  }

  lookUp({ kind, index }) {
    const { rows, firsts, centroids } = this.workings;
    const found = kind === "row" ? rows[firsts[this.step]][index] : centroids[this.step][index];
    const conclusion = "This file has no arithmetic for this row. Press R for one that has.";
    return found === undefined ? { title: this.movie.names[index], lines: [], conclusion } : found;
  }

  send(action) {
    const id = Math.max(Date.now(), (this.actions.at(-1)?.id ?? 0) + 1);
    this.actions = [...this.actions.slice(-30), { id, ...action }];
    this.report();
  }

  select(what) {
    if (!what && !this.selected) return;
    this.selected = what;
    if (!what) this.keepingFocus(() => this.showSums(null));
    this.paint();
    this.report();
  }

  selectNext(kind, indexes) {
    const next = this.selected?.kind === kind ? indexes.indexOf(this.selected.index) + 1 : 0;
    if (indexes.length) this.select({ kind, index: indexes[next % indexes.length] });
  }

  /** Clicks add points only while this is on. A finger draws lines only if it was `asked` for. */
  setDrawing(on, asked = false) {
    Object.assign(this, { isDrawing: on, drawsByTouch: on && asked });
    this.part("draw").setAttribute("aria-pressed", on);
  }

  /** A control that is hidden or replaced while it has the focus hands it to the chart. */
  keepingFocus(change) {
    const had = this.root.getRootNode().activeElement;
    const wasHere = this.root.contains(had);
    change();
    if (wasHere && !had.checkVisibility()) this.chart.canvas.focus({ preventScroll: true });
  }

  zoomBy(factor) {
    this.chart.view.zoomBy(factor);
    this.zoomed();
  }

  zoomed() {
    this.keepingFocus(() => {
      this.part("zoom-reset").hidden = this.chart.view.zoom === 1;
    });
    this.chart.repaint();
  }

  jump(step) {
    this.pause();
    if (step >= 0 && step <= this.lastStep && step !== this.step) this.advance(step, 450);
  }

  play() {
    const wait = Number(this.part("speed").value);
    this.advance(this.step === this.lastStep ? 0 : this.step + 1, wait * 0.7);
    if (this.step === this.lastStep) return this.pause();
    this.timer = setTimeout(() => this.play(), wait);
    this.part("play").textContent = "Pause";
  }

  pause() {
    clearTimeout(this.timer);
    this.timer = null;
    this.part("play").textContent = "Play";
  }

  advance(step, glide) {
    this.setDrawing(false);
    this.keepingFocus(() => this.show(step, glide));
  }

  show(step, glide) {
    const { movie } = this;
    const frame = movie.frames[step];
    const [atStart, atEnd] = [step === 0, step === this.lastStep];
    this.step = step;
    this.part("heading").textContent = `${frame.heading}.`;
    this.part("sentence").textContent = frame.sentence;
    this.part("ending").textContent = atEnd ? movie.ending : "";
    this.part("offers").hidden = !(atEnd && movie.ending);
    this.part("position").textContent = `${step + 1} / ${movie.frames.length}`;
    Object.assign(this.part("timeline"), { value: step, ariaValueText: frame.heading });
    for (const name of ["first", "back"]) this.part(name).ariaDisabled = atStart;
    for (const name of ["next", "last"]) this.part(name).ariaDisabled = atEnd;
    showCurve(this.part("curve"), movie.frames, step);
    showCentroids(this.part("centroids"), movie, step, (what) => this.select(what));
    this.paint(matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : glide);
    if (this.selected) this.report();
  }

  paint(glide = 0) {
    const options = Object.fromEntries(OPTIONS.map((name) => [name, this.part(name).checked]));
    remember(LEFT_AT, { run: this.runId, step: this.step, options });
    this.chart.show(
      { movie: this.movie, step: this.step, options, selected: this.selected },
      glide,
    );
  }
}

export default function mount({ parentElement, data, setStateValue }) {
  const root = parentElement.querySelector(".player");
  if (!players.has(root)) players.set(root, new Player(root));
  players.get(root).receive(data, setStateValue);
}
