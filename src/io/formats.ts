import { describe } from '../runtime/errors.js';
import type { Codec } from './codec.js';
import { invalidArgument, quote } from './errors.js';
import { npy } from './npy/npy.js';
import { npz } from './npy/npz.js';
import { pb } from './pb/pb.js';
import { safetensors } from './safetensors.js';

/** A file format: NumPy's `.npy` and `.npz`, safetensors, or ONNX's `TensorProto` (`.pb`). */
export type Format = 'npy' | 'npz' | 'safetensors' | 'pb';

export const CODECS: Readonly<Record<Format, Codec>> = { npy, npz, safetensors, pb };
const FORMATS = Object.keys(CODECS) as Format[];

export function checkFormat(format: unknown): Format {
  const known = FORMATS.find((name) => name === format);
  if (known) return known;
  throw invalidArgument(`format ${describe(format)} is not one of ${FORMATS.join(', ')}`);
}

export function formatOfPath(path: string): Format {
  const known = FORMATS.find((name) => path.toLowerCase().endsWith(`.${name}`));
  if (known) return known;
  throw invalidArgument(
    `the extension of ${quote(path)} chooses the format, and must be one of ${extensionsWhere(() => true)}`,
  );
}

/** The formats that would work, for a message. */
export function extensionsWhere(suits: (codec: Codec) => boolean): string {
  return FORMATS.flatMap((name) => (suits(CODECS[name]) ? [`.${name}`] : [])).join(', ');
}
