import type { ByteSource } from './bytes/source.js';
import type { Format } from './formats.js';
import type { Steps } from './steps.js';
import { latin1 } from './text.js';

const SNIFFED_BYTES = 512;

/** How files begin that turn up under a tensor file's name. */
const IMPOSTORS: readonly { start: RegExp; format?: Format; what: string }[] = [
  { start: /^$/, what: 'empty' },
  { start: /^version https:\/\/git-lfs/, what: 'a Git LFS pointer, not the data; run "git lfs pull"' },
  {
    start: /^(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body|!--)/i,
    what: 'an HTML page, not the data; download the raw file, signed in if need be',
  },
  { start: /^\x93NUMPY/, format: 'npy', what: 'in the .npy format, not the one asked for' },
  { start: /^PK(\cC\cD|\cE\cF)/, format: 'npz', what: 'a zip archive (as .npz is), not the format asked for' },
  { start: /^.{4}\0{4}\{["}]/s, format: 'safetensors', what: 'in the .safetensors format, not the one asked for' },
];

/** What a file that could not be read as `format` really is, if that is plain from its first bytes. */
export function* identifyImpostor(source: ByteSource, format: Format): Steps<string | undefined> {
  const start = latin1(yield* source.read(0, Math.min(source.size, SNIFFED_BYTES)));
  return IMPOSTORS.find((impostor) => impostor.format !== format && impostor.start.test(start))?.what;
}
