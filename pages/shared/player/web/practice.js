// Practice: shows the tasks of kmeans_core/teach/practice.py one by one, and compares the answers.

import { make } from "../../canvas/web/elements.js";
import { Chart } from "./chart.js";
import { recall, remember } from "./memory.js";
import { checksum, NO_CLUSTER, openMovie } from "./movie.js";
import { showWorking } from "./panels.js";

const PROGRESS = "kmeans-explorer-practice";
const exercises = new WeakMap();

/** What a typed number may mean: 2.5, 2,5, 1,002.5, 5/2 or 2 1/2. */
function readingsOf(text) {
  const typed = text.replaceAll("−", "-");
  const [, sign, whole, fraction] = typed.match(/^\s*(-?)\s*(\d+)\s+(\d+\s*\/\s*\d+)\s*$/) ?? [];
  if (whole) return readingsOf(fraction).map((part) => (sign ? -1 : 1) * (Number(whole) + part));
  const [top, bottom = "1", ...more] = typed.replace(/\s/g, "").split("/");
  const numbers = (part) =>
    [part.replace(",", "."), part.replace(/,(?=\d{3}(\D|$))/g, "")].filter(Boolean).map(Number);
  const all = more.length ? [] : numbers(top).flatMap((a) => numbers(bottom).map((b) => a / b));
  return all.filter(Number.isFinite);
}

/** Right to the last decimal that is asked for, or rounded rightly to one fewer. */
function agrees(typed, value, decimals) {
  const [off, coarse] = [Math.abs(typed - value) * 10 ** decimals, typed * 10 ** (decimals - 1)];
  return off < 1.001 || (off < 5.001 && Math.abs(coarse - Math.round(coarse)) < 1e-6);
}

class Exercise {
  constructor(root) {
    this.root = root;
    this.chart = new Chart(this.part("chart"), this.part("tip"));
    this.chart.watch(
      () => this.chart.repaint(),
      () => exercises.delete(root),
    );
    this.part("continue").onclick = () => this.turnTo(this.progress.at + 1);
    const again = this.part("again");
    again.onblur = () => again.replaceChildren("Start again");
    again.onclick = () => {
      if (this.task && again.textContent === "Start again")
        return again.replaceChildren("Erase my answers?");
      again.onblur();
      this.progress.missed = [];
      this.turnTo(0);
    };
  }

  part(name) {
    return this.root.querySelector(`.${name}`);
  }

  open(practice) {
    const movie = openMovie(practice.movie);
    const id = `${checksum(movie)} ${movie.rows_id} ${practice.rules}`;
    if (id === this.progress?.id) return;
    Object.assign(this, { practice, movie });
    const kept = recall(`${PROGRESS} ${id}`, "localStorage");
    this.progress = kept ?? { id, at: 0, solved: [], missed: [] };
    this.part("rules").textContent = practice.rules;
    this.chart.view.box = movie.box;
    this.show();
    this.chart.fillScreen();
  }

  get task() {
    return this.practice.tasks[this.progress.at];
  }

  turnTo(at) {
    Object.assign(this.progress, { at, solved: [] });
    this.show();
    (this.part("questions").querySelector("input, button") ?? this.part("again")).focus();
    this.lines[0]?.scrollIntoView({ block: "nearest" });
  }

  show() {
    const { task } = this;
    this.part("heading").textContent = task ? `${task.heading}.` : "Done.";
    this.part("sentence").textContent = task ? task.prompt : this.score();
    this.lines = task?.questions.map((question, index) => this.line(question, index)) ?? [];
    this.part("questions").replaceChildren(...(task ? this.lines : [this.summary()]));
    for (const index of this.progress.solved) this.markSolved(index);
    this.update();
  }

  score() {
    const total = this.practice.tasks.reduce((sum, task) => sum + task.questions.length, 0);
    return `You had ${total - this.progress.missed.length} of ${total} right the first time.`;
  }

  summary() {
    const items = this.practice.tasks.map(({ heading, questions }, at) => {
      const missed = questions.filter((_, index) =>
        this.progress.missed.includes(`${at} ${index}`),
      );
      const which = missed.length ? `. Missed: ${missed.map(({ label }) => label).join("; ")}` : "";
      const right = questions.length - missed.length;
      return make("li", {}, make("b", {}, heading), `: ${right} of ${questions.length}${which}`);
    });
    return make("ul", {}, ...items);
  }

  line(question, index) {
    const { kind, options } = this.task;
    const label = make("span", { className: "label" }, question.label);
    const line = make("div", { className: "question" }, label);
    line.setAttribute("role", "group");
    line.setAttribute("aria-label", question.label);
    if (kind === "move") {
      const boxes = options.map((name) =>
        make("input", { placeholder: name, autocomplete: "off" }),
      );
      const check = () =>
        this.check(
          index,
          boxes.map((box) => readingsOf(box.value)),
        );
      for (const [i, box] of boxes.entries()) {
        box.setAttribute("aria-label", options[i]);
        box.onkeydown = (event) => {
          if (event.key !== "Enter") return;
          event.preventDefault(); // Or it would press whatever gets the focus next.
          if (boxes[i + 1]?.value === "") boxes[i + 1].focus();
          else check();
        };
      }
      label.style.flexBasis = "100%";
      line.append(...boxes, make("button", { type: "button", onclick: check }, "Check"));
    } else {
      for (const [option, text] of options.entries()) {
        const button = make("button", { type: "button" }, text);
        button.onclick = () => this.check(index, [[option]]);
        if (kind === "assign") button.style.border = `3px solid ${this.movie.colors[option]}`;
        line.append(button);
      }
    }
    const feedback = make("section", { className: "working", hidden: true });
    feedback.setAttribute("role", "alert");
    line.append(make("span", { className: "mark" }), feedback);
    return line;
  }

  /** `given` has, for each value of the answer, the numbers that the student may have meant. */
  check(index, given) {
    const { progress, task } = this;
    if (progress.solved.includes(index)) return;
    const [{ answer, slips, working }, line] = [task.questions[index], this.lines[index]];
    const decimals = task.kind === "move" ? this.practice.decimals : 9;
    const is = (values, places = decimals) =>
      values.every((value, i) => given[i].some((typed) => agrees(typed, value, places)));
    for (const other of this.root.querySelectorAll(".working")) other.hidden = true;
    const feedback = line.querySelector(".working");
    if (given.some((readings) => !readings.length)) {
      const title = "Type a number in each box, such as 2.67 or 8/3.";
      return showWorking(feedback, { title, conclusion: "", lines: [] });
    }
    if (is(answer)) {
      progress.solved.push(index);
      this.markSolved(index);
      this.update();
      const next = this.lines.find((_, other) => !progress.solved.includes(other));
      return (next?.querySelector("input, button") ?? this.part("continue")).focus();
    }
    progress.missed = [...new Set([...progress.missed, `${progress.at} ${index}`])];
    const near = is(answer, decimals - 1) ? "Close, but check your rounding." : "Not quite.";
    const title = slips.find(({ values }) => is(values))?.text ?? near;
    line.querySelector(".mark").textContent = "✗";
    showWorking(feedback, { ...working, title }, this.movie.colors);
    feedback.scrollIntoView({ block: "nearest" });
    this.update(task.kind === "assign" ? { kind: "row", index } : null);
  }

  markSolved(index) {
    const [line, { answer }] = [this.lines[index], this.task.questions[index]];
    line.querySelector(".mark").textContent = "✓";
    for (const [i, box] of line.querySelectorAll("input").entries())
      Object.assign(box, { readOnly: true, value: box.value || Number(answer[i].toPrecision(6)) });
    for (const [i, button] of line.querySelectorAll("button").entries()) {
      const isAnswer = this.task.kind !== "move" && i === answer[0];
      button.setAttribute(isAnswer ? "aria-pressed" : "aria-disabled", true);
      button.tabIndex = -1;
    }
  }

  /** The chart has only what the student has worked out so far. */
  update(selected = null) {
    const { task, movie, progress } = this;
    remember(`${PROGRESS} ${progress.id}`, progress, "localStorage");
    this.part("continue").hidden = progress.solved.length !== task?.questions.length;
    this.part("again").hidden = !progress.at;
    const step = task?.frame ?? movie.frames.length - 1;
    const frame = { ...movie.frames[step], stand_out: false };
    const isOpen = (index) => !progress.solved.includes(index);
    if (task?.kind === "assign")
      frame.labels = frame.labels.map((label, row) => (isOpen(row) ? NO_CLUSTER : label));
    if (task?.kind === "move") {
      const old = movie.frames[step - 1].centroids;
      frame.centroids = frame.centroids.map((place, i) => (isOpen(i) ? old[i] : place));
    }
    const shown = { ...movie, frames: movie.frames.with(step, frame) };
    const glide = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 450;
    this.chart.show({ movie: shown, step, options: { trails: true }, selected }, glide);
  }
}

export default function mount({ parentElement, data }) {
  const root = parentElement.querySelector(".practice");
  if (!exercises.has(root)) exercises.set(root, new Exercise(root));
  exercises.get(root).open(data);
}
