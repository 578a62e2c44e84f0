// The panels beside the chart.

import { make } from "../../canvas/web/elements.js";

function draw(tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return element;
}

/** The inertia so far; later steps are not given away. */
export function showCurve(svg, frames, step) {
  const known = frames.flatMap((frame, i) => (frame.inertia === null ? [] : [[i, frame.inertia]]));
  const top = Math.max(...known.map(([, inertia]) => inertia)) || 1;
  const first = known[0]?.[0] ?? 0;
  const points = known
    .filter(([i]) => i <= step)
    .map(([i, inertia]) => [
      8 + (284 * (i - first)) / Math.max(frames.length - 1 - first, 1),
      102 - (80 * inertia) / top,
    ]);
  const parts = [
    draw("path", { d: "M8 14V102H294", fill: "none", stroke: "currentColor", opacity: 0.3 }),
  ];
  if (points.length) {
    const [cx, cy] = points.at(-1);
    const color = "var(--st-primary-color)";
    const anchor = cx < 150 ? "start" : "end";
    parts.push(
      draw("polyline", {
        points: points.join(" "),
        fill: "none",
        stroke: color,
        "stroke-width": 2.5,
      }),
      draw("circle", { cx, cy, r: 4.5, fill: color }),
      draw(
        "text",
        { x: cx, y: cy - 9, fill: "currentColor", "text-anchor": anchor },
        frames[step].inertia_text,
      ),
    );
  } else {
    parts.push(
      draw(
        "text",
        { x: 20, y: 60, fill: "currentColor", opacity: 0.75 },
        "How far rows lie from their centroids",
      ),
    );
  }
  svg.replaceChildren(...parts);
}

export function showCentroids(table, movie, step, select) {
  const head = make(
    "tr",
    {},
    ...["", ...movie.heads].map((text) => make("th", { title: text }, text)),
  );
  const lines = movie.frames[step].table.map((cells, index) => {
    const onclick = () => select({ kind: "centroid", index });
    const badge = make(
      "button",
      { className: "badge", ariaLabel: `Centroid ${index + 1}`, onclick },
      index + 1,
    );
    badge.style.borderColor = movie.colors[index];
    return make("tr", {}, make("td", {}, badge), ...cells.map((text) => make("td", {}, text)));
  });
  table.replaceChildren(head, ...lines);
}

export function showWorking(panel, working, colors, close) {
  panel.hidden = !working;
  if (!working) return;
  const lines = working.lines.map(({ label, text, cluster, wins }) => {
    // Each stage of a sum stays on one line if it can.
    const stages = text.split(/ (?=[=≈])/).flatMap((stage) => [" ", make("span", {}, stage)]);
    const line = make("p", { className: wins ? "line wins" : "line" }, `${label}:`, ...stages);
    if (cluster !== null) line.style.borderColor = colors[cluster];
    return line;
  });
  const button = make("button", { className: "icon", ariaLabel: "Close", onclick: close }, "×");
  panel.replaceChildren(
    ...(close ? [button] : []),
    make("h4", {}, working.title),
    make("p", {}, working.conclusion),
    ...lines,
  );
}
