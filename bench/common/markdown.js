import { formatRatio, formatTime } from './omtensor.js';

/** Table cells, blank where nothing was measured. */
export const time = (nanoseconds) => (nanoseconds ? formatTime(nanoseconds) : '');
export const ratio = (value) => (value ? formatRatio(value) : '');

/** A titled table with a line per row, from `{heading: row => cell}`. Nothing if there are no rows. */
export function table(title, rows, columns) {
  if (rows.length === 0) return '';
  const line = (cells) => `| ${cells.join(' | ')} |`;
  const headings = Object.keys(columns);
  const body = rows.map((row) => line(Object.values(columns).map((cell) => cell(row))));
  return [`### ${title}\n`, line(headings), line(headings.map((_, i) => (i ? '---:' : '---'))), ...body].join('\n');
}

/** Joins the sections that are not empty. */
export const page = (...sections) => sections.filter(Boolean).join('\n\n');
