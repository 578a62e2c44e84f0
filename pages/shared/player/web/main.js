// The player: which step is showing, the controls, and the messages to and from Python.
//
// In: {movie, movie_id, working, can_keep}. `movie` is null if we said that we have it.
// Out, as one state value: {have, inspect, actions}. Actions are numbered and sent again with
// each message, because Streamlit may merge quick messages and keep only the last.

import { Chart } from "./chart.js";
import { watchGestures } from "./gestures.js";
import { openMovie } from "./movie.js";
import { showCentroids, showCurve, showWorking } from "./panels.js";

const OPTIONS = ["regions", "lines", "trails"];
const LEFT_AT = "kmeans-explorer-player";
const players = new WeakMap();

/** The same for the same run, even when a new session on the server has filmed it again. */
function checksum(movie) {
  const places = movie.frames.flatMap((frame) => frame.centroids.flat());
  return places.reduce((sum, place, i) => sum + place * Math.sin(i + 1), movie.frames.length);
}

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
      r: () => this.selectNext("row", this.movie.names.length),
      c: () => this.selectNext("centroid", this.movie.frames[this.step].centroids.length),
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
      () => this.chart.repaint(),
      () => {
        document.removeEventListener("keydown", onKey, true);
        this.pause();
        players.delete(this.root);
      },
    );
  }

  receive(data, setState) {
    this.setState = setState;
    this.part("keep").hidden = !data.can_keep;
    if (data.movie_id !== this.movie?.id) {
      if (!data.movie) return this.report();
      this.open(openMovie(data.movie));
    }
    showWorking(this.part("working"), this.selected && data.working, this.movie.colors, () =>
      this.select(null),
    );
  }

  open(movie) {
    const { view } = this.chart;
    const sameRows = movie.rows_id === this.movie?.rows_id;
    if (!sameRows) view.reset();
    if (view.zoom === 1) view.box = movie.box;
    this.pause();
    this.chart.fillScreen();
    Object.assign(this, { movie, selected: null, runId: checksum(movie) });
    this.part("timeline").max = this.lastStep;
    this.part("note").textContent = movie.note;
    this.part("regions-option").hidden = movie.snap;
    this.part("zoom-reset").hidden = view.zoom === 1;
    this.show(this.resume(), 0);
    this.root.disabled = false;
  }

  /** The step that this run was left at, in this tab. The ticked options come back too. */
  resume() {
    const left = JSON.parse(sessionStorage.getItem(LEFT_AT));
    for (const name of left ? OPTIONS : []) this.part(name).checked = left.options[name];
    return left?.run === this.runId ? left.step : this.movie.start_at;
  }

  report() {
    const inspect = this.selected && { ...this.selected, frame: this.step };
    const have = this.movie?.id ?? null;
    this.setState("message", { have, inspect, actions: this.actions, sent: Date.now() });
  }

  send(action) {
    const id = Math.max(Date.now(), (this.actions.at(-1)?.id ?? 0) + 1);
    this.actions = [...this.actions.slice(-30), { id, ...action }];
    this.report();
  }

  select(what) {
    if (!what && !this.selected) return;
    this.selected = what;
    if (!what) this.part("working").hidden = true;
    this.paint();
    this.report();
  }

  selectNext(kind, count) {
    if (count)
      this.select({
        kind,
        index: this.selected?.kind === kind ? (this.selected.index + 1) % count : 0,
      });
  }

  zoomBy(factor) {
    this.chart.view.zoomBy(factor);
    this.zoomed();
  }

  zoomed() {
    this.part("zoom-reset").hidden = this.chart.view.zoom === 1;
    this.chart.repaint();
  }

  jump(step) {
    this.pause();
    if (step >= 0 && step <= this.lastStep && step !== this.step) this.show(step, 450);
  }

  play() {
    const wait = Number(this.part("speed").value);
    this.show(this.step === this.lastStep ? 0 : this.step + 1, wait * 0.7);
    if (this.step === this.lastStep) return this.pause();
    this.timer = setTimeout(() => this.play(), wait);
    this.part("play").textContent = "Pause";
  }

  pause() {
    clearTimeout(this.timer);
    this.timer = null;
    this.part("play").textContent = "Play";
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
    sessionStorage.setItem(LEFT_AT, JSON.stringify({ run: this.runId, step: this.step, options }));
    this.chart.show(
      { movie: this.movie, step: this.step, options, selected: this.selected },
      glide,
    );
  }
}

export default function ({ parentElement, data, setStateValue }) {
  const root = parentElement.querySelector(".player");
  if (!players.has(root)) players.set(root, new Player(root));
  players.get(root).receive(data, setStateValue);
}
