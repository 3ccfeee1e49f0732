// Cells as spreadsheets put them on the clipboard: tabs between, and quotes around those that need them.

/** Text that a spreadsheet would run, after any apostrophes that keep it from that. */
const formula = /^'* *[=+\-@\t\r\n＝＋－＠]/;

/** @param {string} text @param {boolean} isText false for a number, whose sign is no formula */
export function writeCell(text, isText) {
  const safe = isText && formula.test(text) ? `'${text}` : text;
  return /^"|[\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

/** @param {string} text @returns {string[][]} the rows */
export function readCells(text) {
  const cell = /(?:"((?:[^"]|"")*)"|([^\t\r\n]*))(\t|\r\n?|\n|$)/y;
  /** @type {string[][]} */
  const rows = [[]];
  for (let found = cell.exec(text); found; found = cell.exec(text)) {
    const [, quoted, bare, end] = found;
    // Spreadsheets leave "Lucky" as it is, so quotes that were not needed belong to the text.
    const one =
      quoted === undefined ? bare : /^"|[\t\r\n]|""/.test(quoted) ? quoted.replaceAll('""', '"') : `"${quoted}"`;
    rows[rows.length - 1].push(one.startsWith("'") && formula.test(one) ? one.slice(1) : one);
    if (end === '\t') continue;
    if (cell.lastIndex === text.length) break;
    rows.push([]);
  }
  return rows;
}
