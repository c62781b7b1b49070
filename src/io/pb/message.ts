import { WireType } from '@bufbuild/protobuf/wire';
import type { ByteSource } from '../bytes/source.js';
import { badFile, quote } from '../errors.js';
import type { Steps } from '../steps.js';
import { checkRank, MAX_TENSORS } from '../stored.js';
import { decodeUtf8, MAX_TEXT_BYTES } from '../text.js';
import { DATA_FIELDS, FIELD, MAX_MESSAGE_BYTES, PROPERTY_FIELD, WIRE_TYPES } from './schema.js';
import { type Field, WireCursor } from './wire.js';

/** All the occurrences of one data field. */
export interface DataField {
  readonly first: Field;
  occurrences: number;
  bytes: number;
}

/** A TensorProto, with its elements located but not read. */
export interface TensorMessage {
  name?: string;
  dataType: number;
  readonly dims: bigint[];
  readonly metadata: Map<string, string>;
  /** By field number. Empty packed runs are left out. */
  readonly data: Map<number, DataField>;
}

export function* scanMessage(source: ByteSource): Steps<TensorMessage> {
  if (source.size > MAX_MESSAGE_BYTES) throw badFile(`it has ${source.size} bytes; protobuf's limit is 2 GiB`);
  const message: TensorMessage = { dataType: 0, dims: [], metadata: new Map(), data: new Map() };
  const cursor = new WireCursor(source, source.size);
  for (let field = yield* cursor.fieldAt(0); field; field = yield* cursor.fieldAt(field.end)) {
    if (WIRE_TYPES.get(field.number)?.includes(field.wireType) === false) {
      throw badFile(`field ${field.number} has the wrong type: this is some other message, such as a whole model`);
    }
    if (DATA_FIELDS.has(field.number)) noteData(message.data, field);
    switch (field.number) {
      case FIELD.dims:
        yield* cursor.forEachVarint(field, (dim) => checkRank(message.dims.push(dim)));
        break;
      case FIELD.data_type:
        yield* cursor.forEachVarint(field, (number) => {
          message.dataType = Number(number);
        });
        break;
      case FIELD.name:
        message.name = yield* readText(source, field, 'the name');
        break;
      case FIELD.metadata_props:
        yield* readProperty(source, field, message.metadata);
        break;
      case FIELD.segment:
        throw badFile('it holds only a segment of a tensor');
      case FIELD.data_location:
        yield* cursor.forEachVarint(field, (location) => {
          if (location !== 0n) throw badFile('it has external data, in another file; save it with the data inside');
        });
    }
  }
  return message;
}

function noteData(data: Map<number, DataField>, field: Field): void {
  const bytes = field.end - field.start;
  if (bytes === 0 && field.number !== FIELD.string_data) return;
  const known = data.get(field.number);
  if (!known) {
    data.set(field.number, { first: field, occurrences: 1, bytes });
    return;
  }
  if (field.number === FIELD.raw_data) throw badFile('it has raw_data twice: two messages may have been joined');
  known.occurrences++;
  known.bytes += bytes;
}

export function* readText(source: ByteSource, { start, end }: Field, what: string): Steps<string> {
  if (end - start > MAX_TEXT_BYTES) throw badFile(`${what} has ${end - start} bytes; the limit is ${MAX_TEXT_BYTES}`);
  return decodeUtf8(yield* source.read(start, end - start), what);
}

function* readProperty(source: ByteSource, property: Field, metadata: Map<string, string>): Steps {
  const cursor = new WireCursor(source, property.end);
  let [key, value] = ['', ''];
  for (let field = yield* cursor.fieldAt(property.start); field; field = yield* cursor.fieldAt(field.end)) {
    if (field.wireType !== WireType.LengthDelimited) continue;
    if (field.number === PROPERTY_FIELD.key) key = yield* readText(source, field, 'a metadata key');
    if (field.number === PROPERTY_FIELD.value) value = yield* readText(source, field, 'a metadata value');
  }
  if (metadata.has(key)) throw badFile(`duplicate metadata key ${quote(key)}`);
  if (metadata.set(key, value).size > MAX_TENSORS) throw badFile(`it has more than ${MAX_TENSORS} metadata keys`);
}
