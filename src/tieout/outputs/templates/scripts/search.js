// Search of a table's own words and figures, whatever their case, accents and thousands separators.

const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", þ: "th", ı: "i", ς: "σ", "’": "'", "−": "-" };
const ROWS_WORTH_SEARCHING = 5;

function folded(text) {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/[^ -~]/gu, (letter) => PLAIN_LETTERS[letter] ?? letter)
    .replace(/(\d),(?=\d{3})/g, "$1")
    .replace(/[\s_]+/g, " ");
}

function enableSearch(view) {
  if (view.rows.length <= ROWS_WORTH_SEARCHING) return;
  const placeholder = `Search ${counted(view.rows.length, "row")}`;
  const input = element("input", { type: "search", placeholder, ariaLabel: `Search ${view.title}` });
  view.header.append(input);
  input.addEventListener("input", () => {
    view.sought = input.value.trim();
    const found = new Set(matching(view, folded(view.sought)));
    for (const row of view.rows) row.isFound = found.has(row);
    show(view);
  });
}

// The rows that have the words as they were typed or, if none does, each of them somewhere.
function matching(view, phrase) {
  for (const row of view.rows) row.words ??= row.texts.map(folded).join("\n");
  const exact = view.rows.filter((row) => row.words.includes(phrase));
  const words = phrase.split(" ");
  return exact.length ? exact : view.rows.filter((row) => words.every((word) => row.words.includes(word)));
}

function aboutSearch(view) {
  if (!view.sought) return [];
  const found = view.rows.filter((row) => row.isFound);
  const among = `${found.length.toLocaleString("en-US")} of ${view.lacking ? "this page's " : ""}${counted(view.rows.length, "row")}`;
  const sentences = [`Filtered by “${view.sought}”: ${among}.`];
  const totals = totalsOf(found, view.headings);
  if (totals.length) sentences.push(`${totals.join(" · ")}.`);
  if (view.lacking) {
    const others = view.fullList ? `: look in ${view.fullList}` : "";
    sentences.push(`Not searched, nor added up: the ${counted(view.lacking, "row")} that this page lacks${others}.`);
  }
  return sentences;
}
