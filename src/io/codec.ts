import type { DType } from '../runtime/dtypes.js';
import type { ByteSink } from './bytes/sink.js';
import type { ByteSource } from './bytes/source.js';
import type { TensorFeed } from './feed.js';
import type { Steps } from './steps.js';
import type { Listing, Metadata } from './stored.js';

export interface WriteSettings {
  readonly metadata: Metadata;
  readonly compress: boolean;
}

/** What one file format can hold, and how it is read and written. */
export interface Codec {
  /** If not, a file has exactly one tensor. */
  readonly holdsMany: boolean;
  readonly holdsMetadata: boolean;
  holdsDtype(dtype: DType): boolean;
  /** Lists the file's tensors. Allocates none. */
  read(source: ByteSource): Steps<Listing>;
  /** Is given only what the members above allow, with names and metadata that are valid Unicode. */
  write(sink: ByteSink, feeds: readonly TensorFeed[], settings: WriteSettings): Steps;
}
