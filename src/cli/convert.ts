import { parseArgs } from 'node:util';
import { quote } from '../io/errors.js';
import type { TensorFeed } from '../io/feed.js';
import { CODECS, formatOfPath } from '../io/formats.js';
import { writeFile } from '../io/paths.js';
import { forEachPiece } from '../io/pieces.js';
import type { NamedTensor } from '../io/read.js';
import { nbytesOf } from '../io/stored.js';
import { planWrite } from '../io/write.js';
import { DTYPES, type DType } from '../runtime/dtypes.js';
import { expectFiles, HELP_OPTION, type Outcome } from './command.js';
import { withInput } from './input.js';
import { isFloating } from './kinds.js';
import { Progress } from './progress.js';

const FLOATING = DTYPES.map((info) => info.name).filter(isFloating);

const HELP = `Usage: omtensor convert IN OUT [--dtype DTYPE] [--compress] [--drop-metadata]

Rewrites IN in the format that OUT's extension names, keeping names, order and metadata.
OUT is replaced only once the new file is complete, and may be IN.

  --dtype DTYPE     cast the floating tensors, and only those, to one of
                    ${FLOATING.join(', ')}
  --compress        deflate a .npz
  --drop-metadata   leave the metadata out, as .npy requires`;

export async function runConvert(args: string[]): Promise<Outcome> {
  const { values: flags, positionals: files } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      dtype: { type: 'string' },
      compress: { type: 'boolean', default: false },
      'drop-metadata': { type: 'boolean' },
      ...HELP_OPTION,
    },
  });
  if (flags.help) return { lines: [HELP] };
  expectFiles(files, 2, HELP);
  const floatType = flags.dtype === undefined ? undefined : checkFloating(flags.dtype);
  const format = formatOfPath(files[1]);

  return withInput(files[0], async ({ tensors, ...input }) => {
    const metadata = flags['drop-metadata'] ? {} : input.metadata;
    if (tensors.length === 1 && !CODECS[format].holdsMetadata && Object.keys(metadata).length > 0) {
      throw new Error(`.${format} cannot hold the metadata of ${quote(files[0])}; add --drop-metadata to leave it out`);
    }
    using progress = new Progress(tensors.reduce((total, tensor) => total + nbytesOf(tensor), 0));
    const feeds = tensors.map((tensor) => converting(tensor, floatType, progress));
    await writeFile(files[1], planWrite(format, feeds, { metadata, compress: flags.compress }));
    const lostName = format === 'npy' ? tensors[0].name : undefined;
    return lostName ? { notes: [`omtensor: .npy has no names, so ${quote(lostName)} is saved without one`] } : {};
  });
}

function checkFloating(name: string): DType {
  const dtype = FLOATING.find((floating) => floating === name);
  if (!dtype) throw new Error(`--dtype must be a floating dtype (${FLOATING.join(', ')}), not ${quote(name)}`);
  return dtype;
}

function converting(stored: NamedTensor, floatType: DType | undefined, progress: Progress): TensorFeed {
  const dtype = floatType && isFloating(stored.dtype) ? floatType : stored.dtype;
  return {
    name: stored.name,
    shape: stored.shape,
    dtype,
    forEachPiece: (visit) =>
      forEachPiece(stored, function* (piece) {
        using converted = dtype === piece.dtype ? undefined : piece.cast(dtype);
        yield* visit(converted ?? piece);
        progress.advance(piece.nbytes);
      }),
  };
}
