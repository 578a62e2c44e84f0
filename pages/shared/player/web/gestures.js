// Mouse, pen and touch on the chart: hover, click, drag a centroid, draw, pan and zoom.

import { rowAt, rowRadius } from "./rows.js";
import { reading } from "./viewport.js";

const DRAG_BEGINS = 5; // pixels
const INK_GAP = 14;

/** `player` gets send(action), select(what), pause() and zoomed(). */
export function watchPointer(chart, tip, player) {
  const { canvas, view } = chart;
  const pixelOf = (event) => {
    const { left, top } = canvas.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  const nearRow = (pixel) =>
    rowAt(chart.scene.movie, view, ...pixel, rowRadius(chart.scene.movie) + 9);
  const spot = (pixel, snapNear) => {
    const { movie } = chart.scene;
    const [x, y] = view.placeAt(...pixel);
    const reach = movie.snap ? Number.POSITIVE_INFINITY : snapNear * (rowRadius(movie) + 1);
    return { x, y, row: rowAt(movie, view, ...pixel, reach) };
  };
  let press = null;

  function hover(pixel) {
    const { movie, step } = chart.scene;
    const onCentroid = chart.centroidAt(...pixel) >= 0;
    const row = onCentroid || !view.holds(...pixel) ? null : nearRow(pixel);
    const idle = movie.click === "inspect" ? "default" : "crosshair";
    canvas.style.cursor = onCentroid ? "grab" : row === null ? idle : "pointer";
    tip.hidden = row === null;
    if (row === null) return;
    const values = movie.rulers.map(
      (ruler, j) =>
        ruler.feature && `${ruler.feature}: ${reading(ruler, movie.places[2 * row + j])}`,
    );
    const { chance, top_chance: top } = movie.frames[step];
    const odds =
      chance &&
      `Chance of being next: about ${Number(((chance[row] / 255) * top * 100).toPrecision(2))}%`;
    tip.textContent = [movie.names[row], ...values, odds].filter(Boolean).join("\n");
    tip.style.left = `${Math.max(0, Math.min(pixel[0] + 14, canvas.clientWidth - tip.offsetWidth))}px`;
    tip.style.top = `${Math.max(0, pixel[1] - tip.offsetHeight - 8)}px`;
  }

  canvas.onpointerdown = (event) => {
    const pixel = pixelOf(event);
    if (event.button || !view.holds(...pixel)) return;
    canvas.setPointerCapture(event.pointerId);
    press = { from: pixel, last: pixel, centroid: chart.centroidAt(...pixel), moved: false };
  };

  canvas.onpointermove = (event) => {
    const pixel = pixelOf(event);
    if (!press) return hover(pixel);
    press.moved ||= Math.hypot(pixel[0] - press.from[0], pixel[1] - press.from[1]) > DRAG_BEGINS;
    if (!press.moved) return;
    tip.hidden = true;
    const [dx, dy] = [pixel[0] - press.last[0], pixel[1] - press.last[1]];
    if (press.centroid >= 0) {
      player.pause();
      chart.stop();
      chart.centroids = chart.centroids.with(press.centroid, view.placeAt(...pixel));
    } else if (chart.scene.movie.click === "draw") {
      if (Math.hypot(dx, dy) < INK_GAP || !view.holds(...pixel)) return;
      chart.ink.push(view.placeAt(...pixel));
    } else if (view.zoom !== 1) {
      view.pan(dx, dy);
      chart.paintStill();
    }
    press.last = pixel;
    chart.paint();
  };

  canvas.onpointerup = (event) => {
    if (!press) return;
    const [pixel, { centroid, moved, from }, { movie, step }] = [
      pixelOf(event),
      press,
      chart.scene,
    ];
    press = null;
    if (centroid >= 0 && moved) {
      player.send({ kind: "drag", frame: step, centroid, ...spot(pixel, 0) });
    } else if (centroid >= 0) {
      player.select({ kind: "centroid", index: centroid });
    } else if (movie.click === "draw" && (moved || nearRow(pixel) === null)) {
      player.send({ kind: "draw", points: [view.placeAt(...from), ...chart.ink.splice(0)] });
    } else if (movie.click === "place" && !moved) {
      player.send({ kind: "place", ...spot(pixel, 1) });
    } else if (!moved) {
      const index = nearRow(pixel);
      player.select(index === null ? null : { kind: "row", index });
    }
  };

  canvas.onpointercancel = () => {
    press = null;
    chart.ink = [];
    chart.repaint();
  };
  canvas.onpointerleave = () => {
    tip.hidden = true;
  };
  // A finger scrolls the page, unless it has something to drag. So does the plain wheel.
  const holdTouch = (event) => {
    const dragging =
      press && (press.centroid >= 0 || chart.scene.movie.click === "draw" || view.zoom !== 1);
    if (dragging && event.cancelable) event.preventDefault();
  };
  const zoomByWheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    view.zoomBy(Math.exp(-event.deltaY / 300), pixelOf(event));
    player.zoomed();
  };
  canvas.addEventListener("touchmove", holdTouch, { passive: false });
  canvas.addEventListener("wheel", zoomByWheel, { passive: false });
}
