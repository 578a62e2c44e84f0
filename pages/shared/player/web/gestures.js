// What the pointer does on the player's chart: hover, click, drag a centroid, draw and pan.

import { reading } from "../../canvas/web/axes.js";
import { rowAt } from "../../canvas/web/marks.js";
import { watchPointer } from "../../canvas/web/pointer.js";

const INK_GAP = 14; // pixels

/** `player` gets send(action), select(what), pause() and zoomed(). */
export function watchGestures(chart, player) {
  const { canvas, view } = chart;
  const nearRow = (pixel, reach = chart.radius + 9) =>
    rowAt(chart.scene.movie.points, view, pixel, reach);
  const spot = (pixel, reach) => {
    const [x, y] = view.placeAt(...pixel);
    return { x, y, row: nearRow(pixel, chart.scene.movie.snap ? Number.POSITIVE_INFINITY : reach) };
  };

  function hover(pixel) {
    const { movie, step } = chart.scene;
    const onCentroid = chart.centroidAt(pixel) >= 0;
    const row = onCentroid || !view.holds(...pixel) ? null : nearRow(pixel);
    const idle = movie.click === "place" || player.isDrawing ? "crosshair" : "default";
    canvas.style.cursor = onCentroid && player.setState ? "grab" : row === null ? idle : "pointer";
    if (row === null) return chart.showTip(null);
    const place = [movie.points.x[row], movie.points.y[row]];
    const values = movie.rulers.map(
      (ruler, j) => ruler.feature && `${ruler.feature}: ${reading(ruler, place[j])}`,
    );
    const { chance, top_chance: top } = movie.frames[step];
    const odds =
      chance &&
      `Chance of being next: about ${Number(((chance[row] / 255) * top * 100).toPrecision(2))}%`;
    chart.showTip([movie.names[row], ...values, odds], pixel);
  }

  const dragging = (centroid) => ({
    holdsTouch: true,
    drag(pixel) {
      player.setDrawing(false);
      player.pause();
      chart.stop();
      chart.centroids = chart.centroids.with(centroid, view.placeAt(...pixel));
      chart.paint();
    },
    drop: (pixel) =>
      player.send({ kind: "drag", frame: chart.scene.step, centroid, ...spot(pixel, 0) }),
    click: () => player.select({ kind: "centroid", index: centroid }),
  });

  const inspect = (pixel) => {
    const index = nearRow(pixel);
    player.select(index === null ? null : { kind: "row", index });
  };

  const drawing = (from, drawsLines) => {
    let last = from;
    const send = () =>
      player.send({ kind: "draw", points: [view.placeAt(...from), ...chart.ink.splice(0)] });
    const click = (pixel) => (nearRow(pixel) === null ? send() : inspect(pixel));
    if (!drawsLines) return { click };
    return {
      holdsTouch: true,
      drag(pixel) {
        if (Math.hypot(pixel[0] - last[0], pixel[1] - last[1]) < INK_GAP) return;
        if (view.holds(...pixel)) chart.ink.push(view.placeAt(...pixel));
        last = pixel;
        chart.paint();
      },
      drop: send,
      click,
    };
  };

  const panning = () => ({
    holdsTouch: view.zoom !== 1,
    drag(_, step) {
      if (view.zoom === 1) return;
      view.pan(...step);
      chart.repaint();
    },
    click(pixel) {
      if (chart.scene.movie.click !== "place") return inspect(pixel);
      player.send({ kind: "place", ...spot(pixel, chart.radius + 1) });
    },
  });

  watchPointer(chart, {
    hover: (pixel) => chart.scene && hover(pixel),
    press(pixel, event) {
      if (!chart.scene || !view.holds(...pixel)) return null;
      const centroid = chart.centroidAt(pixel);
      if (centroid >= 0)
        return player.setState ? dragging(centroid) : { click: dragging(centroid).click };
      if (!player.isDrawing) return panning();
      return drawing(pixel, event.pointerType !== "touch" || player.drawsByTouch);
    },
    cancel() {
      chart.ink = [];
      chart.repaint();
    },
    zoom(factor, pixel) {
      view.zoomBy(factor, pixel);
      player.zoomed();
    },
  });
}
