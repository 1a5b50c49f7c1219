// Gives each table its tools, and keeps what is said of it true as it is searched and sorted.

function viewOf(section) {
  const table = section.querySelector("table");
  const headings = [...table.querySelectorAll("th")];
  const details = JSON.parse(section.querySelector("script:not([data-saved-file])")?.textContent ?? "[]");
  const rows = [...table.tBodies[0].rows].map((row, place) => {
    const { headlines = [], ...detail } = details[place] ?? {};
    return {
      element: row,
      place,
      texts: headings.map((_, index) => row.cells[index].textContent),
      detail: Object.keys(detail).length ? detail : null,
      headlines,
      isFound: true,
    };
  });
  return {
    title: section.querySelector("h2").textContent,
    header: section.querySelector("header"),
    status: section.querySelector(".found"),
    running: section.querySelector(".running td"),
    body: table.tBodies[0],
    footer: table.tFoot,
    headings,
    rows,
    lacking: Number(section.dataset.rows) - rows.length,
    firstRows: Number(section.dataset.firstRows),
    endRows: Number(section.dataset.endRows),
    fullList: section.dataset.fullList,
    savedFile: JSON.parse(section.querySelector("script[data-saved-file]")?.textContent ?? "null"),
    isBridge: "bridge" in section.dataset,
    sought: "",
    sortedBy: null,
  };
}

function show(view) {
  const gap = view.sought ? 0 : unbrokenRows(view);
  view.rows.forEach((row, index) => {
    row.element.hidden = !row.isFound;
    row.element.classList.toggle("gap", index > 0 && index === gap);
    if (row.opened) row.opened.hidden = !row.isFound;
  });
  if (view.footer) view.footer.hidden = Boolean(view.sought); // It is the total of all the rows.
  view.status.textContent = [...aboutSearch(view), ...aboutSort(view)].join(" ");
  view.status.append(...offerOfBeginnings(view));
  const mayBeAnId = view.sought && view.lacking && !view.rows.some((row) => row.isFound);
  if (mayBeAnId && view.rows.some((row) => row.detail?.explain)) {
    view.status.append(commandLine("If that is an id, run this", view.sought));
  }
  const remark = remarkOn(view);
  view.running.textContent = remark && `${view.title}. ${remark}`;
}

// What a print, a copy or a saved file must say if it is not the whole table.
function remarkOn(view) {
  if (!view.sought && !view.lacking) return "";
  const shown = view.rows.filter((row) => row.isFound).length.toLocaleString("en-US");
  const filter = view.sought ? `Filtered by “${view.sought}”` : "Cut short";
  const unsearched = view.sought && view.lacking ? `, of which ${view.lacking.toLocaleString("en-US")} were not searched` : "";
  const others = view.fullList ? ` All are in ${view.fullList}.` : "";
  return `${filter}: ${shown} of ${counted(view.rows.length + view.lacking, "row")}${unsearched}.${others}`;
}

function asShown(view) {
  const rows = view.rows.filter((row) => row.isFound).map((row) => row.texts);
  if (view.isBridge && view.footer) rows.push([...view.footer.rows[0].cells].map((cell) => cell.textContent));
  return {
    name: view.title,
    headings: view.headings.map((heading) => heading.textContent),
    isFigure: view.headings.map((heading) => heading.classList.contains("n")),
    rows,
    remark: remarkOn(view),
  };
}

// The rows of the run's own file that belong to the rows on show.
function asInItsFile(view) {
  const { name, headings, rows, totalRows } = view.savedFile;
  const found = new Set(view.rows.filter((row) => row.isFound).map((row) => row.texts[0]));
  const kept = rows.filter(([owner]) => !view.sought || found.has(owner)).map((cells) => cells.slice(1));
  const why = view.sought ? `Filtered by “${view.sought}”` : "Cut short";
  const remark = `${why}: ${kept.length.toLocaleString("en-US")} of ${counted(totalRows, "row")}. All are in ${name}.`;
  return { name: name.replace(/\.csv$/, ""), headings, rows: kept, isAsWritten: true, remark: kept.length < totalRows ? remark : "" };
}

// A row that takes the focus must come to rest below the headings, which stay at the top as the table scrolls.
function keepFocusInSight(section) {
  const [scroller, headings] = [section.querySelector(".scroll"), section.querySelector(".headings")];
  new ResizeObserver(() => scroller.style.setProperty("--headings-height", `${headings.offsetHeight}px`)).observe(headings);
}

function waterfallAsShown(section) {
  const texts = (selector) => [...section.querySelectorAll(selector)].map((node) => node.textContent);
  const amounts = texts("span.n");
  return {
    name: section.querySelector("h2").textContent,
    headings: ["Step", document.body.dataset.currency || "Amount"],
    isFigure: [false, true],
    rows: texts("span:not(.n)").map((label, index) => [label, amounts[index]]),
    remark: "",
  };
}

for (const section of document.querySelectorAll("section")) {
  const title = section.querySelector("h2").textContent;
  document.querySelector("nav").append(element("a", { href: `#${section.id}` }, title));
  if (section.querySelector(".waterfall")) {
    section.querySelector("header").append(...exportTools(() => waterfallAsShown(section)));
  } else if (section.querySelector("table")) {
    const view = viewOf(section);
    if (!view.isBridge) {
      enableSearch(view);
      enableSort(view);
    }
    enableDetails(view);
    repeatStandings(view);
    keepFocusInSight(section);
    const read = () => asShown(view);
    view.header.append(...exportTools(read, view.savedFile ? () => asInItsFile(view) : read));
    show(view);
  }
}
