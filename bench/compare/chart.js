import { formatRatio } from '../common/omtensor.js';

// Mid tones on no background: each has a contrast of at least 3.5 with both white and near-black.
const INK = '#757d87';
const SERIES = [
  { kind: 'overJs', name: 'the best JS peer', colour: '#2f7fe0' },
  { kind: 'overNumpy', name: 'native NumPy', colour: '#c9690a' },
];

const WIDTH = 880;
const LEFT = 310;
const RIGHT = 815;
const TOP = 84;
const ROW = 28;
const BAR = 10;

const escapeXml = (content) => content.replace(/[<&]/g, (character) => `&#${character.charCodeAt(0)};`);
const text = (x, y, content, attributes = '') => `<text x="${x}" y="${y}" ${attributes}>${escapeXml(content)}</text>`;
const box = (x, y, width, colour) => `<rect x="${x}" y="${y}" width="${width}" height="${BAR}" fill="${colour}"/>`;

/** An SVG of each row's speed-ups on the default threads, as bars from 1x on a log axis, under their means. */
export function drawChart(rows, means, machine) {
  const lines = [{ ...means, label: 'Geometric mean', bold: true }, ...rows];
  const valuesOf = (line) =>
    SERIES.flatMap(({ kind, colour }, slot) =>
      line[kind] ? [{ slot, colour, value: line[kind].defaultThreads }] : [],
    );
  const exponents = lines.flatMap(valuesOf).map(({ value }) => Math.log2(value));
  const low = Math.floor(Math.min(0, ...exponents));
  const high = Math.ceil(Math.max(1, ...exponents));
  const xOf = (value) => Math.round(LEFT + ((Math.log2(value) - low) / (high - low)) * (RIGHT - LEFT));
  const bottom = TOP + lines.length * ROW;

  const grid = Array.from({ length: high - low + 1 }, (_, i) => 2 ** (low + i)).flatMap((tick) => [
    `<path d="M${xOf(tick)} ${TOP - 4}V${bottom}" stroke="${INK}" opacity="${tick === 1 ? 1 : 0.25}"/>`,
    text(xOf(tick), TOP - 10, tick < 1 ? `1/${1 / tick}` : `${tick}x`, 'text-anchor="middle"'),
  ]);
  const legend = SERIES.flatMap(({ name, colour }, i) => [
    box(LEFT + 200 * i, 38, 20, colour),
    text(LEFT + 200 * i + 26, 48, `over ${name}`),
  ]);
  const bars = lines.flatMap((line, i) => {
    const y = TOP + i * ROW;
    const weight = line.bold ? ' font-weight="bold"' : '';
    return [
      text(LEFT - 10, y + 17, line.label, `text-anchor="end"${weight}`),
      ...valuesOf(line).flatMap(({ slot, colour, value }) => {
        const [from, to] = [xOf(Math.min(value, 1)), xOf(Math.max(value, 1))];
        const top = y + 2 + slot * (BAR + 1);
        return [
          box(from, top, Math.max(1, to - from), colour),
          text(to + 4, top + 9, formatRatio(value), `fill="${colour}" font-size="11"${weight}`),
        ];
      }),
    ];
  });
  const title = "omtensor's speed-up per workload, on a log scale";
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${bottom + 32}" viewBox="0 0 ${WIDTH} ${bottom + 32}" font-family="system-ui, sans-serif" font-size="13" fill="${INK}" role="img">`,
    `<title>${title}</title>`,
    text(LEFT, 22, title, 'font-size="16" font-weight="bold"'),
    ...legend,
    ...grid,
    ...bars,
    text(WIDTH / 2, bottom + 22, `Default threads. ${machine}.`, 'text-anchor="middle" font-size="12"'),
    '</svg>\n',
  ].join('\n');
}
