// Saves a drawing as a PNG, under its title and over its legend.

const PAD = 18;

function wrap(pen, text, room) {
  const lines = [""];
  for (const word of text.split(/(?<= )|(?<=[\u3000-\u9fff])/)) {
    if (lines.at(-1) && pen.measureText(lines.at(-1) + word).width > room) lines.push("");
    lines[lines.length - 1] += word;
  }
  return lines;
}

/** `layers` are images of `width` by `height`, the lowest first; `legend` has [text, color]. */
export function savePicture({ title, note = "", layers, width, height, legend = [], theme }) {
  const canvas = document.createElement("canvas");
  const pen = canvas.getContext("2d");
  const fonts = [`600 18px ${theme.font}`, `14px ${theme.font}`];
  const [heading, footing] = [title, note].map((text, i) =>
    text ? wrap(Object.assign(pen, { font: fonts[i] }), text, width) : [],
  );
  const top = PAD + 24 * heading.length + 6;
  canvas.width = 2 * (width + 2 * PAD);
  canvas.height = 2 * (top + height + 20 * (legend.length + footing.length) + PAD);
  Object.assign(pen, { fillStyle: theme.paper }).fillRect(0, 0, canvas.width, canvas.height);
  pen.scale(2, 2);
  for (const layer of layers) pen.drawImage(layer, PAD, top, width, height);
  Object.assign(pen, { fillStyle: theme.text, font: fonts[0], textBaseline: "top" });
  for (const [i, line] of heading.entries()) pen.fillText(line, PAD, PAD + 24 * i, width);
  pen.font = fonts[1];
  for (const [i, [text, color]] of [...legend, ...footing.map((line) => [line])].entries()) {
    const [indent, y] = [color ? 18 : 0, top + height + 20 * i + 4];
    if (color) Object.assign(pen, { fillStyle: color }).fillRect(PAD, y, 12, 12);
    Object.assign(pen, { fillStyle: theme.text }).fillText(text, PAD + indent, y, width - indent);
  }
  canvas.toBlob((blob) => {
    const name = title.replace(/[^\p{L}\p{N}%]+/gu, " ").trim();
    const link = document.createElement("a");
    Object.assign(link, { href: URL.createObjectURL(blob), download: `${name.slice(0, 70)}.png` });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  });
}
