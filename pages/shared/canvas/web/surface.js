// A canvas in two layers: a still picture that is slow to paint, and whatever moves on top of it.

export class Surface {
  constructor(canvas, tip) {
    Object.assign(this, { canvas, tip, still: document.createElement("canvas") });
  }

  /** Takes the size and theme of the moment, and returns a pen for an empty still picture. */
  beginStill() {
    const { canvas, still } = this;
    const style = getComputedStyle(canvas);
    this.theme = { text: style.color, font: style.fontFamily, paper: style.backgroundColor };
    this.theme.scale = Number.parseFloat(style.fontSize) / 16;
    this.ratio = Math.min(devicePixelRatio, 2);
    [this.width, this.height] = [canvas.clientWidth, canvas.clientHeight].map((size) =>
      Math.max(size, 120),
    );
    canvas.width = still.width = Math.round(this.width * this.ratio);
    canvas.height = still.height = Math.round(this.height * this.ratio);
    const pen = still.getContext("2d");
    pen.scale(this.ratio, this.ratio);
    return pen;
  }

  /** Shows the still picture, and returns a pen to draw over it. */
  beginOverlay() {
    const pen = this.canvas.getContext("2d");
    pen.reset();
    pen.drawImage(this.still, 0, 0);
    pen.scale(this.ratio, this.ratio);
    return pen;
  }

  /** With no lines, hides the tip. */
  showTip(lines, [x, y] = []) {
    const { tip, canvas } = this;
    tip.hidden = !lines;
    if (!lines) return;
    tip.replaceChildren(
      ...lines.filter(Boolean).map((line) => (typeof line === "string" ? `${line}\n` : line)),
    );
    tip.style.left = "0";
    tip.style.left = `${Math.max(0, Math.min(x + 14, canvas.clientWidth - tip.offsetWidth))}px`;
    tip.style.top = `${y > tip.offsetHeight + 8 ? y - tip.offsetHeight - 8 : y + 20}px`;
  }

  /** The stage takes the height that is left on the screen, whatever stands above it. */
  fillScreen() {
    const scrolled = document.querySelector("[data-testid=stMain]")?.scrollTop ?? scrollY;
    const stage = this.canvas.parentElement;
    stage.style.setProperty("--above", `${stage.getBoundingClientRect().top + scrolled}px`);
  }

  /** Calls `repaint` when the size or theme changes, and `gone` once the canvas has left. */
  watch(repaint, gone) {
    const sizes = new ResizeObserver(repaint);
    sizes.observe(this.canvas.parentElement);
    const timer = setInterval(() => {
      if (this.canvas.isConnected) {
        if (getComputedStyle(this.canvas).color !== this.theme?.text) repaint();
        return;
      }
      sizes.disconnect();
      clearInterval(timer);
      gone();
    }, 500);
  }
}
