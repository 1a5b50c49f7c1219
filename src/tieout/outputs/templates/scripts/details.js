// Rows that open: to their facts, to the rows behind them, and on a phone to the columns that it has no room for.

const PHONE = matchMedia("screen and (max-width: 700px)");

function enableDetails(view) {
  const hasWideColumns = view.headings.some((heading) => heading.classList.contains("w"));
  const byElement = new Map(view.rows.map((row) => [row.element, row]));
  const mark = () => {
    for (const row of view.rows) markOpening(row, Boolean(row.detail) || (hasWideColumns && PHONE.matches));
    view.body.parentElement.classList.toggle("with-openers", view.rows.some((row) => row.opener));
  };
  mark();
  PHONE.addEventListener("change", mark);
  view.body.addEventListener("click", ({ target }) => {
    const row = byElement.get(target.closest("tr"));
    const isSelecting = !getSelection().isCollapsed && !target.closest("button");
    if (row?.opener && !isSelecting) toggle(view, row);
  });
}

// A phone has no room for a row's status beside its name and amount, so it stands beneath the name.
function repeatStandings(view) {
  for (const { element: row } of view.rows) {
    const standings = [...row.querySelectorAll("td.s:not(:empty)")].map((cell) => element("span", {}, ...cell.cloneNode(true).childNodes));
    const widest = row.querySelector("td:not(.w, .n, .d)") ?? row.cells[0];
    if (standings.length) widest.append(element("div", { className: "standing" }, ...standings));
  }
}

function markOpening(row, opens) {
  const cell = row.element.cells[0];
  const standing = cell.querySelectorAll(".standing");
  for (const node of standing) node.remove();
  row.element.classList.toggle("opens", opens);
  if (opens && !row.opener) {
    row.opener = element("button", { className: "opener", ariaExpanded: "false" }, ...cell.childNodes);
    cell.append(row.opener);
  } else if (!opens && row.opener) {
    cell.replaceChildren(...row.opener.childNodes);
    row.opened?.remove();
    row.opener = row.opened = null;
  }
  cell.append(...standing);
}

function toggle(view, row) {
  row.isOpenedBySearch = false;
  if (row.opened) {
    row.opened.remove();
    row.opened = null;
  } else {
    const colSpan = [...row.element.cells].filter((cell) => cell.offsetParent).length;
    row.opened = element("tr", { className: "detail" }, element("td", { colSpan }, ...contentsOf(view, row)));
    row.element.after(row.opened);
  }
  row.opener.ariaExpanded = String(Boolean(row.opened));
}

function contentsOf(view, row) {
  const { facts = [], table, explain, lacksRows } = row.detail ?? {};
  const list = element("dl");
  const addFact = (label, text, className = "") => list.append(element("dt", { className }, label), element("dd", { className }, text));
  view.headings.forEach((heading, index) => {
    if (heading.classList.contains("w") && row.texts[index]) addFact(heading.textContent, row.texts[index], "narrow");
  });
  for (const [label, text] of facts) addFact(label, text);
  const parts = [list];
  if (table) parts.push(...rowsBehind(table, `${row.texts[0]} ${table.title}`));
  if (lacksRows) parts.push(element("p", { className: "note" }, "This page has no room for its rows."));
  if (explain) parts.push(commandLine(lacksRows ? "To list them, run this" : "To trace it, run this", explain));
  return parts;
}

function rowsBehind({ title, note, headings, classes, rows, footer }, name) {
  const line = (tag, texts) => element("tr", {}, ...texts.map((text, index) => {
    const cell = element(tag, { className: classes[index] }, text);
    cell.dataset.heading = headings[index];
    return cell;
  }));
  const isFigure = classes.map((names) => names.split(" ").includes("n"));
  const tools = exportTools(() => ({ name, headings, isFigure, rows, remark: "" }));
  const table = element(
    "table",
    {},
    element("thead", {}, line("th", headings)),
    element("tbody", {}, ...rows.map((texts) => line("td", texts))),
  );
  if (footer.length) table.append(element("tfoot", {}, line("td", footer)));
  const notes = note ? [element("p", { className: "note" }, note)] : [];
  return [element("header", {}, element("h3", {}, title), ...tools), ...notes, table];
}
