import { badFile, quote } from '../errors.js';

/** Tuples and lists both read as arrays. Strings keep their escapes: no header that we accept has any. */
export type PythonValue = string | bigint | boolean | null | PythonValue[] | Map<string, PythonValue>;

const MAX_DEPTH = 64;
const TOKEN = /\s*(?:[ub]?('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")|(-?\d{1,30})[lL]?|(True|False|None|[{}()[\],:]))/y;
const CONSTANTS = new Map([
  ['True', true],
  ['False', false],
  ['None', null],
]);

/** Parses the plain Python literals of a .npy header, Python 2's `3L` and `u''` included. Nothing is evaluated. */
export function parsePythonLiteral(text: string): PythonValue {
  let position = 0;
  let ahead: RegExpExecArray | null = null;
  const unexpected = () =>
    badFile(`the header is not a plain Python literal, at ${quote(text.slice(position).trim())}`);

  function peek(): RegExpExecArray {
    if (ahead?.index !== position) {
      TOKEN.lastIndex = position;
      ahead = TOKEN.exec(text);
    }
    if (!ahead) throw unexpected();
    return ahead;
  }

  function accept(symbol: string): boolean {
    const token = peek();
    if (token[3] === symbol) position += token[0].length;
    return token[3] === symbol;
  }

  function itemsUntil(closer: string, readItem: () => void): void {
    while (!accept(closer)) {
      readItem();
      if (!accept(',') && peek()[3] !== closer) throw unexpected();
    }
  }

  function sequence(closer: string, depth: number): PythonValue[] {
    const items: PythonValue[] = [];
    itemsUntil(closer, () => items.push(value(depth)));
    return items;
  }

  function dictionary(depth: number): Map<string, PythonValue> {
    const entries = new Map<string, PythonValue>();
    itemsUntil('}', () => {
      const key = value(depth);
      if (typeof key !== 'string' || !accept(':')) throw unexpected();
      if (entries.has(key)) throw badFile(`the header gives ${quote(key)} twice`);
      entries.set(key, value(depth));
    });
    return entries;
  }

  function value(depth: number): PythonValue {
    if (depth > MAX_DEPTH) throw badFile(`the header is nested more than ${MAX_DEPTH} deep`);
    if (accept('{')) return dictionary(depth + 1);
    if (accept('(')) return sequence(')', depth + 1);
    if (accept('[')) return sequence(']', depth + 1);
    const [whole, quoted, digits, word] = peek();
    const result = quoted ? quoted.slice(1, -1) : digits ? BigInt(digits) : CONSTANTS.get(word);
    if (result === undefined) throw unexpected();
    position += whole.length;
    return result;
  }

  const result = value(0);
  if (/[^\s\0]/.test(text.slice(position))) throw unexpected();
  return result;
}
