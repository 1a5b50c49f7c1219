// The `explain` command for an id, quoted for the reader's shell. The run's files are in this page's own folder.

function explainCommand(id, address = location) {
  const { folder, isWindows } = folderOf(address);
  const words = id.startsWith("-") ? ["--out", folder, "--", id] : [id, "--out", folder];
  const quoted = words.map(isWindows ? quoteForWindows : quoteForPosix);
  return {
    text: `tieout explain ${quoted.join(" ")}`,
    where: [
      folder === "." ? " in the folder of this run's files" : "",
      isWindows && quoted.some((word) => word.startsWith("'")) ? " in PowerShell" : "",
    ].join(""),
  };
}

function folderOf({ protocol, host, pathname }) {
  const unknown = { folder: ".", isWindows: navigator.platform.startsWith("Win") };
  if (protocol !== "file:") return unknown;
  let path;
  try {
    path = decodeURIComponent(pathname).replace(/\/[^/]*$/, "/");
  } catch {
    return unknown; // The folder's name is not UTF-8.
  }
  const isWindows = Boolean(host) || /^\/[A-Za-z]:\//.test(path);
  const folder = host ? `//${host}${path}` : isWindows ? path.slice(1) : path;
  return { folder, isWindows };
}

function quoteForPosix(word) {
  return /^[\w./:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

// Double quotes serve both cmd and PowerShell, unless either would act on something inside them.
function quoteForWindows(word) {
  if (/^(--|--out|[A-Za-z][\w./:-]*)$/.test(word)) return word;
  if (!/["“”„$`%!]|\\$/.test(word)) return `"${word}"`;
  return `'${word.replace(/['‘’‚‛]/g, "$&$&")}'`;
}

function commandLine(lead, id) {
  const { text, where } = explainCommand(id);
  const copy = tool("Copy command", () => copyToClipboard({ "text/plain": text }));
  return element("p", { className: "command" }, `${lead}${where}:`, element("code", {}, text), copy);
}
