// JS values to objects, in the two steps that every argument takes: `readValue` may run the user's getters and holds
// nothing in the heap, and `passValue` builds the object and runs no user code. Neither recurses.
import { Form } from '../../assembly/abi/objects.js';
import type { Complex } from '../runtime/dtypes.js';
import { enter, failArgument } from '../runtime/errors.js';
import { bytesAt } from '../runtime/memory.js';
import { passString } from '../runtime/strings.js';
import { wasm } from '../runtime/wasm.js';
import { isTensor, pointerOf, type Tensor } from '../tensor/tensor.js';
import { passInt } from './numbers.js';
import type { OMObject } from './object.js';
import { isObject, objectPointerOf } from './references.js';

/** What `box` takes, and so what any argument may be. */
export type Boxable =
  | null
  | boolean
  | bigint
  | number
  | string
  | Complex
  | Uint8Array
  | Tensor
  | OMObject
  | readonly Boxable[]
  | ReadonlyMap<Boxable, Boxable>
  | ReadonlySet<Boxable>
  | { readonly [key: string]: Boxable };

/** A value that has been read. A function stands for what it builds. */
type Plain = null | boolean | bigint | number | string | Tensor | OMObject | (() => number);

interface Container {
  form: Form;
  /** A dict's keys and values alternate. They are the user's values at first, and are read in place. */
  members: unknown[];
  pointer: number;
}

const BOXABLE =
  'null, a boolean, bigint, number, string, {re, im}, Array, Map, Set, plain object, Uint8Array, Tensor or OMObject';

function isPlain(value: unknown): value is Plain {
  if (typeof value === 'object') return value === null || isObject(value) || isTensor(value);
  return (
    typeof value === 'number' || typeof value === 'string' || typeof value === 'bigint' || typeof value === 'boolean'
  );
}

function itemsOf(array: readonly unknown[]): unknown[] {
  const items: unknown[] = [];
  // Stopping at a hole, which is then refused, keeps a vast sparse array cheap.
  for (let index = 0, { length } = array; index < length; index++) {
    const item = array[index];
    items.push(item);
    if (item === undefined) break;
  }
  return items;
}

function flatten(entries: Iterable<readonly [unknown, unknown]>): unknown[] {
  const members: unknown[] = [];
  for (const [key, value] of entries) members.push(key, value);
  return members;
}

function passBytes(bytes: Uint8Array): number {
  const buffer = wasm.heldBuffer(bytes.length);
  bytesAt(wasm.bufferData(buffer), bytes.length).set(bytes);
  return buffer;
}

/** Only an object with nothing else in it is a complex number, so that no field is lost. */
function readRecord(record: object): Container | (() => number) {
  const entries = Object.entries(record);
  if (entries.length === 2) {
    const { re, im } = Object.fromEntries(entries);
    if (typeof re === 'number' && typeof im === 'number') return () => wasm.newComplex(re, im);
  }
  return { form: Form.Map, members: flatten(entries), pointer: 0 };
}

/** One level of `value`. It goes by tags and prototypes' prototypes, so that values of another realm count too. */
function readLevel(value: unknown): Container | (() => number) | undefined {
  if (Array.isArray(value)) return { form: Form.Array, members: itemsOf(value), pointer: 0 };
  switch (Object.prototype.toString.call(value)) {
    case '[object Map]':
      return { form: Form.Map, members: flatten(value as Map<unknown, unknown>), pointer: 0 };
    case '[object Set]':
      return { form: Form.Set, members: [...(value as Set<unknown>)], pointer: 0 };
    case '[object Uint8Array]': {
      const copy = new Uint8Array(value as Uint8Array);
      return () => passBytes(copy);
    }
    case '[object Object]':
      if (Object.getPrototypeOf(Object.getPrototypeOf(value) ?? Object.prototype)) return undefined;
      return readRecord(value as object);
    default:
      return undefined;
  }
}

function passContainers(containers: readonly Container[], mayBeCyclic: boolean): number {
  const nursery = wasm.newNursery(containers.length, mayBeCyclic);
  for (const container of containers) {
    const { form, members } = container;
    container.pointer = wasm.nurse(nursery, form, form === Form.Map ? members.length / 2 : members.length);
  }
  for (const { form, members, pointer } of containers) {
    const plain = members as Plain[];
    for (let index = 0; index < plain.length; index++) {
      const member = passValue(plain[index]);
      if (form === Form.Array) wasm.fillList(pointer, member);
      else wasm.fillTable(pointer, member, form === Form.Map ? passValue(plain[++index]) : 0);
    }
  }
  return containers[0].pointer;
}

/** A container that occurs twice in `root` is one object, so cycles and sharing carry over. */
function readGraph(root: unknown, caller: string): Plain {
  const containers: Container[] = [];
  const seen = new Map<unknown, Plain>();
  let mayBeCyclic = false;
  const read = (value: unknown): Plain => {
    const known = seen.get(value);
    if (known) {
      mayBeCyclic = true;
      return known;
    }
    const level = readLevel(value);
    // A getter may have entered another function.
    enter(caller);
    if (typeof level !== 'object') return level ?? failArgument('each value', BOXABLE, value);
    if (containers.push(level) > MAX_CONTAINERS)
      failArgument('the count of containers', '2^24 at most', containers.length);
    const pass = () => level.pointer;
    seen.set(value, pass);
    return pass;
  };
  const first = read(root);
  for (const { members } of containers) {
    for (let index = 0; index < members.length; index++)
      if (!isPlain(members[index])) members[index] = read(members[index]);
  }
  return containers.length ? () => passContainers(containers, mayBeCyclic) : first;
}

/** As many as a Map can remember. */
const MAX_CONTAINERS = 2 ** 24;

/** Enters `caller`, too. */
export function readValue(value: unknown, caller: string): Plain {
  enter(caller);
  return isPlain(value) ? value : readGraph(value, caller);
}

/** The object for a value that has been read, held or borrowed until the call ends. */
export function passValue(value: Plain): number {
  if (typeof value === 'number') return wasm.newFloat(value);
  if (typeof value === 'string') return passString(value);
  if (typeof value === 'bigint') return passInt(value);
  if (typeof value === 'boolean') return wasm.boolOf(value);
  if (typeof value === 'function') return value();
  if (value === null) return wasm.none();
  return isTensor(value) ? pointerOf(value, 'a tensor argument') : objectPointerOf(value, 'an argument');
}
