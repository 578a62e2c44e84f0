// What a tab keeps through a refresh or, with "localStorage", the browser keeps for good.
// A course site may show a page with no storage at all.

export function recall(name, store = "sessionStorage") {
  try {
    return JSON.parse(window[store].getItem(name));
  } catch {
    return null;
  }
}

export function remember(name, value, store = "sessionStorage") {
  try {
    window[store].setItem(name, JSON.stringify(value));
  } catch {}
}
