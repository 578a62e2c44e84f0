// Two things that every page needs in the browser.

import { savePicture } from "./canvas/web/picture.js";

// A chart's title stands outside its figure, so Plotly's own button would save it without one.
async function save(plot) {
  const { title, note } = plot.layout.meta;
  const [width, height] = [plot.clientWidth, plot.clientHeight];
  const image = new Image();
  image.src = await window.Plotly.toImage(plot, { format: "png", width, height, scale: 2 });
  await image.decode();
  const page = getComputedStyle(document.querySelector(".stApp"));
  const theme = { text: page.color, paper: page.backgroundColor, font: page.fontFamily };
  savePicture({ title, note, layers: [image], width, height, theme });
}

function onClick(event) {
  const plot = event.target
    .closest?.(".modebar-btn[data-title^=Download]")
    ?.closest(".js-plotly-plot");
  if (!plot?.layout.meta?.title) return;
  event.stopPropagation();
  save(plot);
}

// Until app.py has run once, Streamlit does not know the pages. So a new server's first visitor,
// if they come by a link to one, gets the right page behind a false "Page not found" dialog.
function closeFalseDialog() {
  for (const dialog of document.querySelectorAll("[role=dialog]")) {
    if (dialog.textContent.includes("Page not found")) dialog.querySelector("button")?.click();
  }
}

export default function () {
  closeFalseDialog();
  if (!window.savesChartsWithTitles) document.addEventListener("click", onClick, true);
  window.savesChartsWithTitles = true;
}
