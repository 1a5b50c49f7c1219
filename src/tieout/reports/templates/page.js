for (const table of document.querySelectorAll("table")) {
  const body = table.tBodies[0];
  const search = table.closest("section").querySelector("input");
  search?.addEventListener("input", () => {
    const wanted = search.value.trim().toLowerCase();
    for (const row of body.rows) {
      row.hidden = ![...row.cells].some((cell) => cell.textContent.toLowerCase().includes(wanted));
    }
  });
  const heads = table.querySelectorAll("th");
  heads.forEach((head, index) => head.addEventListener("click", () => {
    const direction = head.ariaSort === "ascending" ? -1 : 1;
    heads.forEach((other) => other.removeAttribute("aria-sort"));
    head.ariaSort = direction > 0 ? "ascending" : "descending";
    const text = (row) => row.cells[index].textContent;
    const number = (row) => Number(text(row).replaceAll(",", ""));
    const order = head.classList.contains("n")
      ? (a, b) => number(a) - number(b)
      : (a, b) => text(a).localeCompare(text(b));
    body.append(...[...body.rows].sort((a, b) => direction * order(a, b)));
  }));
}
