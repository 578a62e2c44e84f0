// Until app.py has run once, Streamlit does not know the pages. So a new server's first visitor,
// if they come by a link to one, gets the right page behind a false "Page not found" dialog.
export default function () {
  for (const dialog of document.querySelectorAll("[role=dialog]")) {
    if (dialog.textContent.includes("Page not found")) dialog.querySelector("button")?.click();
  }
}
