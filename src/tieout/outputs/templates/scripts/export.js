// Copy and save of a table as it is shown. Figures become numbers in a spreadsheet, and text stays text.

const WOULD_RUN = /^\s*[-=+@]/;
const WOULD_CHANGE = /^(0\d+|\d{12,}|\d+e[-+]?\d+|\d*[.,][\d.,]+|\d{1,2}[-/]\d{1,2})$/i; // 007, 1E5, 1.10, 3-4

// `read` gives the name, headings, isFigure, rows and remark of the table as it then stands.
function exportTools(read, readToSave = read) {
  return [tool("Copy", () => copyTable(read())), tool("Save", () => saveTable(readToSave()))];
}

// Cells that are `isAsWritten` come from one of the run's files, and have been made safe already.
function cellsOf({ headings, isFigure, rows, remark, isAsWritten }) {
  const text = (value) => ({ value, isText: true });
  const cell = (value, index) => {
    if (isAsWritten) return { value };
    return isFigure[index] && FIGURE.test(value) ? { value: value.replaceAll(",", "") } : text(value);
  };
  return [headings.map(text), ...rows.map((texts) => texts.map(cell)), ...(remark ? [[text(remark)]] : [])];
}

// Plain text has no types, so a ' goes before text that a spreadsheet would run or take for a number.
function delimited(lines, separator) {
  const field = ({ value, isText }) => {
    const safe = isText && (WOULD_RUN.test(value) || WOULD_CHANGE.test(value)) ? `'${value}` : value;
    return /[";\r\n]/.test(safe) || safe.includes(separator) ? `"${safe.replaceAll('"', '""')}"` : safe;
  };
  return lines.map((cells) => `${cells.map(field).join(separator)}\r\n`).join("");
}

// Spreadsheets prefer this form of the clipboard, in which a cell can be marked as text.
function typedHtml(lines) {
  const cell = ({ value, isText }) => {
    const made = element("td", {}, isText && WOULD_RUN.test(value) ? `'${value}` : value);
    if (isText && !/^\d{4}-\d\d-\d\d$/.test(value)) {
      made.setAttribute("style", 'mso-number-format:"\\@"'); // Excel's mark.
      made.setAttribute("sdnum", "1033;0;@"); // LibreOffice's.
    }
    return made;
  };
  return element("table", {}, ...lines.map((cells) => element("tr", {}, ...cells.map(cell)))).outerHTML;
}

function copyTable(table) {
  const lines = cellsOf(table);
  return copyToClipboard({ "text/plain": delimited(lines, "\t"), "text/html": typedHtml(lines) });
}

// By the copy event, which also works on a page that is served without HTTPS.
function copyToClipboard(forms) {
  const fill = (event) => {
    for (const [type, text] of Object.entries(forms)) event.clipboardData.setData(type, text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const isCopied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  return isCopied ? "Copied" : "Not allowed";
}

function saveTable(table) {
  const file = new Blob(["\ufeff", delimited(cellsOf(table), ",")], { type: "text/csv" }); // The mark tells Excel that it is UTF-8.
  const name = `${table.name}${table.remark ? " (part)" : ""}`.replace(/[^\p{L}\p{N} ()_-]+/gu, " ").trim();
  const link = element("a", { href: URL.createObjectURL(file), download: `${name.slice(0, 100)}.csv` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
