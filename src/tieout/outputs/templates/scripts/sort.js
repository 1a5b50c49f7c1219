// Sorting by a column: one way, the other way, and back to the table's own order. Blanks come last.

const ALPHABET = new Intl.Collator("en", { numeric: true });

function enableSort(view) {
  const menu = sortMenu(view);
  const sortBy = (index, direction) => {
    menu.value = direction ? `${index} ${direction}` : "";
    sortView(view, index, direction);
  };
  view.headings.forEach((heading, index) => {
    heading.append(element("button", {}, ...heading.childNodes));
    heading.addEventListener("click", () => sortBy(index, { ascending: -1, descending: 0 }[heading.ariaSort] ?? 1));
  });
  menu.addEventListener("change", () => sortBy(...(menu.value || "0 0").split(" ").map(Number)));
  if (view.rows.length > 1) view.header.append(menu);
}

// For a phone, which shows only some of the headings.
function sortMenu(view) {
  const options = view.headings.flatMap((heading, index) => {
    const words = heading.classList.contains("n") ? ["lowest first", "highest first"] : ["first to last", "last to first"];
    return [1, -1].map((direction, way) => element("option", { value: `${index} ${direction}` }, `${heading.textContent}, ${words[way]}`));
  });
  const ownOrder = element("option", { value: "" }, "Sort: as listed");
  return element("select", { className: "sorts", ariaLabel: `Sort ${view.title}` }, ownOrder, ...options);
}

// `direction` is 1 or -1, or 0 for the table's own order.
function sortView(view, index, direction) {
  const heading = view.headings[index];
  for (const other of view.headings) other.removeAttribute("aria-sort");
  if (direction) heading.ariaSort = direction > 0 ? "ascending" : "descending";
  view.sortedBy = direction ? heading : null;
  view.rows.sort((a, b) => a.place - b.place);
  if (direction) sortRows(view.rows, index, direction, heading.classList.contains("n"));
  view.body.append(...view.rows.flatMap((row) => (row.opened ? [row.element, row.opened] : [row.element])));
  view.body.closest(".scroll").scrollTop = 0;
  show(view);
}

function sortRows(rows, index, direction, isFigure) {
  const keys = new Map(rows.map((row) => [row, isFigure ? readAmount(row.texts[index]) : row.texts[index] || null]));
  const compare = isFigure ? (a, b) => (a > b) - (a < b) : ALPHABET.compare;
  rows.sort((first, second) => {
    const [a, b] = [keys.get(first), keys.get(second)];
    return a === null || b === null ? (a === null) - (b === null) : direction * compare(a, b);
  });
}

// In the present order, how many rows from the top are sure to have none missing between them.
function unbrokenRows(view) {
  if (!view.lacking) return Infinity;
  if (!view.sortedBy) return view.firstRows;
  return view.sortedBy.classList.contains("n") ? view.endRows : 0;
}

function aboutSort(view) {
  if (!view.lacking || !view.sortedBy) return [];
  const sure = unbrokenRows(view);
  const total = counted(view.rows.length + view.lacking, "row");
  return [
    sure && !view.sought
      ? `Sorted by ${view.sortedBy.textContent}: the first ${sure} are those of all ${total}. Below the dashed line, rows are missing.`
      : `Sorted by ${view.sortedBy.textContent}: only this page's rows, not all ${total}.`,
  ];
}
