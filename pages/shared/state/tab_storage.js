// Keeps a visitor's choices in this browser tab's own storage, so that a refresh loses none.
//
// In: {session, written}: the values to store, by name. Out, once for each new session on the
// server: all that was stored before it.

const PREFIX = "kmeans-explorer:";
const SESSION = "kmeans-explorer-session";

export default function ({ data, setStateValue }) {
  if (sessionStorage.getItem(SESSION) !== data.session) {
    sessionStorage.setItem(SESSION, data.session);
    const values = Object.entries(sessionStorage)
      .filter(([name]) => name.startsWith(PREFIX))
      .map(([name, value]) => [name.slice(PREFIX.length), value]);
    if (values.length) {
      setStateValue("found", { session: data.session, values: Object.fromEntries(values) });
    }
  }
  for (const [name, value] of Object.entries(data.written)) {
    try {
      sessionStorage.setItem(PREFIX + name, value);
    } catch {
      sessionStorage.removeItem(PREFIX + name); // Too large to keep; an older value would mislead.
    }
  }
}
