// Exact figures. A cell's text holds all of its amount, which is read as a whole number of very small units.

const DECIMALS = 18;
const FIGURE = /^-?[\d,]+(\.\d+)?$/;

// Null for a cell with no figure in it.
function readAmount(text) {
  if (!FIGURE.test(text)) return null;
  const [whole, fraction = ""] = text.replaceAll(",", "").split(".");
  return BigInt(whole + fraction.padEnd(DECIMALS, "0").slice(0, DECIMALS));
}

// The sum of some figures, with as many decimals as any of them has.
function addUp(texts) {
  const sum = texts.reduce((total, text) => total + readAmount(text), 0n);
  const decimals = Math.max(...texts.map((text) => text.split(".")[1]?.length ?? 0));
  const digits = (sum < 0n ? -sum : sum).toString().padStart(DECIMALS + 1, "0");
  const whole = BigInt(digits.slice(0, -DECIMALS)).toLocaleString("en-US");
  const fraction = decimals ? `.${digits.slice(-DECIMALS).slice(0, decimals)}` : "";
  return `${sum < 0n ? "-" : ""}${whole}${fraction}`;
}

// Such as "Net 1,200.00 EUR; 35.00 GBP" for each column that adds up. Two currencies are never added together.
function totalsOf(rows, headings) {
  const currencyAt = headings.findIndex((heading) => "currencies" in heading.dataset);
  const totals = [];
  headings.forEach((heading, index) => {
    if (!("totalled" in heading.dataset)) return;
    const own = heading.dataset.currency;
    const byCurrency = new Map();
    let blanks = 0;
    for (const { texts } of rows) {
      const currency = own ?? (currencyAt < 0 ? document.body.dataset.currency : texts[currencyAt]);
      if (readAmount(texts[index]) === null) blanks += 1;
      else if (byCurrency.has(currency)) byCurrency.get(currency).push(texts[index]);
      else byCurrency.set(currency, [texts[index]]);
    }
    if (!byCurrency.size) return;
    const sums = [...byCurrency].map(([currency, texts]) => `${addUp(texts)} ${currency}`.trim());
    const label = heading.textContent === own ? "In all" : heading.textContent;
    const lacking = own && blanks ? ` (without ${counted(blanks, "row")} with no figure in ${own})` : "";
    totals.push(`${label} ${sums.join(" and ")}${lacking}`);
  });
  return totals;
}
