// Mouse, pen and touch on a canvas. A finger or the plain wheel scrolls the page, unless the
// gesture that it begins asks to hold it.

const DRAG_BEGINS = 5; // pixels

/**
 * `press(pixel, event)` may return a gesture: {holdsTouch, drag(pixel, step), drop(pixel),
 * click(pixel)}, each part optional. `zoom(factor, pixel)` is for Ctrl and the wheel.
 */
export function watchPointer(surface, { hover, press, cancel, zoom }) {
  const { canvas } = surface;
  const pixelOf = (event) => {
    const { left, top } = canvas.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  let held = null;

  canvas.onpointerdown = (event) => {
    const pixel = pixelOf(event);
    const gesture = !event.button && event.isPrimary && press(pixel, event);
    held = gesture ? { gesture, from: pixel, last: pixel, moved: false } : null;
    if (held) canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    const pixel = pixelOf(event);
    if (!held) return hover(pixel);
    held.moved ||= Math.hypot(pixel[0] - held.from[0], pixel[1] - held.from[1]) > DRAG_BEGINS;
    if (!held.moved) return;
    surface.showTip(null);
    held.gesture.drag?.(pixel, [pixel[0] - held.last[0], pixel[1] - held.last[1]]);
    held.last = pixel;
  };
  canvas.onpointerup = (event) => {
    const { gesture, moved } = held ?? {};
    held = null;
    (moved ? gesture.drop : gesture?.click)?.(pixelOf(event));
  };
  canvas.onpointercancel = () => {
    held = null;
    cancel();
  };
  canvas.onpointerleave = () => surface.showTip(null);

  const holdTouch = (event) => {
    if (held?.gesture.holdsTouch && event.cancelable) event.preventDefault();
  };
  const zoomByWheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / 300), pixelOf(event));
  };
  canvas.addEventListener("touchmove", holdTouch, { passive: false });
  canvas.addEventListener("wheel", zoomByWheel, { passive: false });
}
