// Reading, whatever the format and wherever the bytes are.
import { OMError } from '../runtime/errors.js';
import { INTERNAL } from '../runtime/lifetime.js';
import { empty, type Tensor } from '../tensor/index.js';
import type { ByteSource } from './bytes/source.js';
import { about, badFile, invalidArgument, quote } from './errors.js';
import { forEachSlab } from './feed.js';
import { CODECS, type Format } from './formats.js';
import { identifyImpostor } from './impostors.js';
import type { Steps } from './steps.js';
import { type Fill, type Member, type Metadata, nameOf, nbytesOf, type StoredTensor } from './stored.js';
import { TensorDict } from './tensor-dict.js';

const HEAP_BYTES = 2 ** 32;
const NAMES_SHOWN = 5;

export interface NamedTensor extends StoredTensor {
  readonly name: string | undefined;
}

export interface Contents {
  readonly metadata: Metadata;
  readonly tensors: readonly NamedTensor[];
}

/** Describes a file's tensors, or those in `names` in that order. Every header is checked; nothing is allocated. */
export function* readContents(source: ByteSource, format: Format, names?: readonly string[]): Steps<Contents> {
  try {
    const { metadata, members } = yield* CODECS[format].read(source);
    const tensors: NamedTensor[] = [];
    for (const { name, describe } of select(members, names)) {
      tensors.push({ name, ...(yield* about('tensor', name, describe())) });
    }
    return { metadata, tensors };
  } catch (error) {
    const impostor = error instanceof OMError && (yield* identifyImpostor(source, format));
    throw impostor ? badFile(`the file is ${impostor}`) : error;
  }
}

function select(members: readonly Member[], names: readonly string[] | undefined): readonly Member[] {
  const byName = new Map<string, Member>();
  for (const member of members) {
    if (byName.has(nameOf(member))) throw badFile(`duplicate name ${quote(nameOf(member))}`);
    byName.set(nameOf(member), member);
  }
  if (!names) return members;
  return Array.from(new Set(names), (name) => {
    const member = byName.get(name);
    if (!member) throw invalidArgument(`there is no tensor named ${quote(name)}; the file has ${summarize(members)}`);
    return member;
  });
}

function summarize(tensors: readonly { name: string | undefined }[]): string {
  if (tensors.length === 0) return 'no tensors';
  const shown = tensors.slice(0, NAMES_SHOWN).map((tensor) => quote(nameOf(tensor)));
  return shown.join(', ') + (tensors.length > NAMES_SHOWN ? ` and ${tensors.length - NAMES_SHOWN} more` : '');
}

/** A new dense tensor, which the caller owns. */
export function* loadStored(stored: StoredTensor): Steps<Tensor> {
  const fill = yield* stored.open();
  const result = empty(stored.shape, stored.dtype);
  try {
    yield* stored.fortranOrder ? fillTransposed(result, fill) : fill(result);
    return result;
  } catch (error) {
    result.dispose();
    throw error;
  }
}

function* fillTransposed(result: Tensor, fill: Fill): Steps {
  using inFileOrder = result.transpose();
  yield* forEachSlab(inFileOrder, function* (slab) {
    using piece = empty(slab.shape, slab.dtype);
    yield* fill(piece);
    slab.copyFrom(piece);
  });
}

export function loadOnly({ tensors }: Contents): Steps<Tensor> {
  if (tensors.length !== 1) {
    throw invalidArgument(`the file has ${summarize(tensors)}, not exactly one; use loadTensors or decodeTensors`);
  }
  return about('tensor', tensors[0].name, loadStored(tensors[0]));
}

export function* loadAll({ tensors, metadata }: Contents): Steps<TensorDict> {
  const bytes = tensors.reduce((total, tensor) => total + nbytesOf(tensor), 0);
  if (bytes >= HEAP_BYTES) {
    throw new OMError(
      'OUT_OF_MEMORY',
      `the tensors take ${bytes} bytes and the heap holds 4 GiB; pick some with names`,
    );
  }
  const loaded = new Map<string, Tensor>();
  try {
    for (const stored of tensors) loaded.set(nameOf(stored), yield* about('tensor', stored.name, loadStored(stored)));
    return new TensorDict(INTERNAL, loaded, metadata);
  } catch (error) {
    for (const tensor of loaded.values()) tensor.dispose();
    throw error;
  }
}
