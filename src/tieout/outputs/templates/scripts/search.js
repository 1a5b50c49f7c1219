// Search of the words and figures of a table's rows and of what they open to, whatever their case, accents and thousands separators.

const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", þ: "th", ı: "i", ς: "σ", "’": "'", "−": "-" };
const ROWS_WORTH_SEARCHING = 5;
const ROWS_WORTH_OPENING = 3;
// Scripts that put no space between words are searched letter by letter.
const IN_A_WORD = String.raw`(?![\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}])[\p{L}\p{N}]`;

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
  input.addEventListener("input", () => search(view, input.value.trim(), false));
  input.addEventListener("keydown", ({ key }) => {
    if (key === "Enter" && view.beginnings) search(view, view.sought, true);
  });
}

// Only whole words are found, unless the reader has asked for those that start so.
function search(view, sought, byBeginning) {
  const phrase = folded(sought).trim();
  const found = new Set(phrase ? matching(view, phrase, byBeginning) : view.rows);
  const beginnings = matching(view, phrase, true).length;
  Object.assign(view, { sought, byBeginning, beginnings: beginnings > found.size ? beginnings : 0 });
  const inCells = patternOf(phrase, byBeginning);
  for (const row of view.rows) {
    row.isFound = found.has(row);
    row.isFoundWithin = row.isFound && Boolean(phrase) && !inCells.test(row.words.cells) && inCells.test(row.words.details);
    if (row.isOpenedBySearch && row.opened) toggle(view, row);
    if (row.isFoundWithin && !row.opened && found.size <= ROWS_WORTH_OPENING) {
      toggle(view, row);
      row.isOpenedBySearch = true;
    }
  }
  show(view);
}

// The rows that fit in the first of these ways that any row does.
function matching(view, phrase, byBeginning) {
  for (const row of view.rows) row.words ??= wordsOf(view, row);
  const asTyped = patternOf(phrase, byBeginning);
  const eachWord = phrase.split(" ").map((word, index, all) => patternOf(word, byBeginning && index === all.length - 1));
  const ways = [
    ({ labels }) => labels.includes(phrase),
    ({ cells, details }) => asTyped.test(cells) || asTyped.test(details),
    ({ labels }) => labels.some((label) => asTyped.test(label)),
    ({ cells, details, labels }) => eachWord.every((word) => [cells, details, ...labels].some((text) => word.test(text))),
  ];
  for (const fits of ways) {
    const rows = view.rows.filter((row) => fits(row.words));
    if (rows.length) return rows;
  }
  return [];
}

// `labels` are the names under which the page counts the row: its table's title, and its headlines.
function wordsOf(view, { texts, detail, headlines }) {
  const { facts = [], table, explain = "" } = detail ?? {};
  const within = [explain, ...facts.map(([, text]) => text), ...(table?.rows.flat() ?? [])];
  return {
    cells: texts.map(folded).join("\n"),
    details: within.map(folded).join("\n"),
    labels: [view.title, ...headlines].map(folded),
  };
}

// A word starts and ends where its letters and digits do. The decimals of a figure are no word of their own.
function patternOf(phrase, byBeginning) {
  const start = new RegExp(`^${IN_A_WORD}`, "u").test(phrase) ? `(?<!${IN_A_WORD})(?!(?<=\\d\\.)\\d)` : "";
  const end = !byBeginning && new RegExp(`${IN_A_WORD}$`, "u").test(phrase) ? `(?!${IN_A_WORD})` : "";
  return new RegExp(`${start}${phrase.replace(/[$()*+./?[\\\]^{|}]/g, "\\$&")}${end}`, "u");
}

function offerOfBeginnings(view) {
  if (!view.sought || !view.beginnings) return [];
  const button = element("button", { className: "tool" }, `Show ${counted(view.beginnings, "row")} with a word that starts so`);
  button.addEventListener("click", () => {
    search(view, view.sought, true);
    view.header.querySelector("input").focus();
  });
  return [" ", button];
}

function aboutSearch(view) {
  if (!view.sought) return [];
  const found = view.rows.filter((row) => row.isFound);
  const among = `${found.length.toLocaleString("en-US")} of ${view.lacking ? "this page's " : ""}${counted(view.rows.length, "row")}`;
  const sentences = [`Filtered by “${view.sought}”${view.byBeginning ? " as the start of a word" : ""}: ${among}.`];
  const within = found.filter((row) => row.isFoundWithin).length;
  if (within) sentences.push(`In ${counted(within, "row")} it is among the details.`);
  const totals = totalsOf(found, view.headings);
  if (totals.length) sentences.push(`${totals.join(" · ")}.`);
  if (view.lacking) {
    const others = view.fullList ? `: look in ${view.fullList}` : "";
    sentences.push(`Not searched, nor added up: the ${counted(view.lacking, "row")} that this page lacks${others}.`);
  }
  return sentences;
}
