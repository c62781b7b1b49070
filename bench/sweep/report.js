import { page, ratio, table, time } from '../common/markdown.js';

/** The most that a row may cost, per byte, over its sibling. */
export const GAP_LIMIT = 3;

/** The worst row of each operation, worst first, so that one slow operation cannot fill the table. */
function worstOfEach(rows, score, count) {
  const worst = new Map();
  for (const row of rows.filter(score).sort((a, b) => score(b) - score(a))) {
    if (!worst.has(row.name)) worst.set(row.name, row);
  }
  return [...worst.values()].slice(0, count);
}

/** The sweep's rankings as Markdown. A sweep of few operations lists every row. */
export function toMarkdown({ machine, seed, threads, top, rows, firstCalls, unswept }) {
  const over = rows.filter((row) => row.overSibling > GAP_LIMIT);
  const identity = { Operation: (row) => row.name, Input: (row) => `${row.layout} ${row.dtype}[${row.shape}]` };
  const columns = {
    ...identity,
    Time: (row) => time(row.nanoseconds),
    'Over sibling': (row) => ratio(row.overSibling),
    'Over copy': (row) => ratio(row.overCopy),
  };
  const summary =
    `${machine}. Threads: ${threads ?? 'default'}. Seed ${seed}. ${over.length} of ${rows.length} rows cost more than ` +
    `${GAP_LIMIT}x their sibling: the same operation and shape, dense, in float32 where it takes that. Costs are per ` +
    'byte of operands and results; for tiny inputs and constant-time calls they are per call.';
  const fixedCost = (row) => row.perCall && row.nanoseconds;
  const rankings = [
    table(
      'Furthest from their sibling',
      worstOfEach(over, (row) => row.overSibling, top),
      {
        ...columns,
        [`Rows over ${GAP_LIMIT}x`]: ({ name }) => over.filter((row) => row.name === name).length,
      },
    ),
    table(
      'Siblings furthest from a plain copy',
      worstOfEach(rows, (row) => !row.overSibling && row.overCopy, top),
      columns,
    ),
    table('Dearest tiny and constant-time calls', worstOfEach(rows, fixedCost, top), {
      ...identity,
      Time: columns.Time,
    }),
  ];
  return page(
    summary,
    ...(rows.length <= 4 * top
      ? [
          table(
            'Every row',
            rows.toSorted((a, b) => (b.overSibling ?? 1) - (a.overSibling ?? 1)),
            columns,
          ),
        ]
      : rankings),
    table(
      'First calls in a fresh process',
      worstOfEach(firstCalls, (row) => row.first - row.warm, top),
      {
        Operation: (row) => row.name,
        Shape: (row) => `[${row.shape}]`,
        First: (row) => time(row.first),
        Warm: (row) => time(row.warm),
        'Over warm': (row) => ratio(row.first / row.warm),
      },
    ),
    unswept.length > 0 && `Not swept: ${unswept.join(', ')}.`,
  );
}
