import { badFile, invalidArgument, quote } from './errors.js';

// A byte-order mark at the start of a name or an element is part of the text.
const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
const encoder = new TextEncoder();
const LONE_SURROGATE = /\p{Cs}/u;

/** The longest string element, name or metadata value that is read, in bytes. V8's strings end near 512 MiB. */
export const MAX_TEXT_BYTES = 2 ** 28;

/** Decodes strictly. */
export function decodeUtf8(bytes: Uint8Array, what: string): string {
  try {
    // Browsers refuse a view of shared memory.
    return decoder.decode(bytes.buffer instanceof ArrayBuffer ? bytes : bytes.slice());
  } catch {
    throw badFile(`${what} is not valid UTF-8, and only text can be read as a string`);
  }
}

/** Refuses text that no Unicode encoding can hold, which an encoder would silently change to U+FFFD. */
export function checkUnicode(text: string, what: string): string {
  if (LONE_SURROGATE.test(text)) {
    throw invalidArgument(`${what} ${quote(text)} has a lone surrogate, which a file cannot hold; use toWellFormed()`);
  }
  return text;
}

export function encodeUtf8(text: string, what: string): Uint8Array {
  return encoder.encode(checkUnicode(text, what));
}

/** One character a byte. For magic numbers and other short ASCII. */
export function latin1(bytes: Uint8Array): string {
  return String.fromCharCode(...bytes);
}
