// Keeps a visitor's choices in this browser tab's own storage, so that a refresh loses none.
//
// In: {session, table, choices}. `choices` is null until the visitor has made one for this
// table; `table` is null until they have done anything at all. Out: what was kept before.

const PREFIX = "kmeans-explorer:";
const LAST = `${PREFIX}last`;

export default function ({ data, setStateValue }) {
  const { session, table, choices } = data;
  if (table !== null) sessionStorage.setItem(LAST, table);
  if (choices !== null) return sessionStorage.setItem(PREFIX + table, choices);

  const wanted = sessionStorage.getItem(LAST);
  const kept = sessionStorage.getItem(PREFIX + wanted);
  const question = `${session} ${table}`;
  if (wanted === null || (table !== null && kept === null)) return;
  if (sessionStorage.getItem(`${PREFIX}answered`) === question) return;
  sessionStorage.setItem(`${PREFIX}answered`, question);
  setStateValue("kept", { table: wanted, choices: kept, question });
}
