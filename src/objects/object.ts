import { NumberOp } from '../../assembly/abi/objects.js';
import { enter } from '../runtime/errors.js';
import { INTERNAL } from '../runtime/lifetime.js';
import { literalAt } from '../runtime/memory.js';
import { detachReference, Reference } from '../runtime/reference.js';
import { stringAt } from '../runtime/strings.js';
import { wasm } from '../runtime/wasm.js';
import { type Boxable, passValue, readValue } from './boxing.js';
import { digitsAt } from './numbers.js';
import { BORROWED, livePointerOf, OWNED, objectPointerOf, passObject, typeHandles } from './references.js';
import { cursor, POSITION, type Unboxed, unbox, unboxBytes, VERSION } from './unboxing.js';

/** How much of a repr `toString` shows. No value that is nested too deep for a repr gets that far in it. */
const SHOWN_UNITS = 800;

/** Takes over the reference that an export returned. */
export function wrap(pointer: number): OMObject {
  return new OMObject(INTERNAL, OWNED, pointer);
}

/** `enter`, for a method that has no arguments to read. */
function entering(name: string, object: unknown): number {
  enter(name);
  return objectPointerOf(object);
}

function calculate(name: string, op: NumberOp, a: unknown, b: unknown): OMObject {
  const operand = readValue(b, name);
  return wrap(wasm.numberOp(op, passObject(a), passValue(operand)));
}

/**
 * One reference to an object in the runtime's heap. Every `OMObject` that a call returns is a new reference, and the
 * caller's to dispose, with `dispose`, `using` or `scope`; one that is simply dropped is reclaimed by the garbage
 * collector. Arguments are borrowed, and JS values among them are boxed. What the object's type cannot do throws
 * `UNSUPPORTED_DTYPE`.
 */
export class OMObject extends Reference {
  /** Borrowed: it need not be disposed, and is good while the type lives. A built-in one is the same as in `types`. */
  get type(): OMObject {
    return borrowType(wasm.typeOf(entering('type', this)));
  }

  /** All references to the object, this one included. An immortal object's count starts at 2^30. */
  get refCount(): number {
    return wasm.refCountOf(entering('refCount', this));
  }

  /** The bytes of the object and its items, spare capacity included, but not of what the items refer to. */
  get sizeOf(): number {
    return wasm.objectSize(entering('sizeOf', this));
  }

  /** Another reference to the same object. */
  retain(): OMObject {
    return wrap(wasm.retainObject(entering('retain', this)));
  }

  /**
   * The JS value: an int is a bigint, a list or tuple an Array, a dict a Map, and a buffer a copy in a Uint8Array.
   * Cycles and sharing carry over, at any depth. A tensor becomes a `Tensor`, and what has no JS form an `OMObject`;
   * those are the caller's to dispose.
   */
  toJS(): Unboxed {
    return unbox(entering('toJS', this), wrap);
  }

  /** The text that Python's `repr` would give. */
  repr(): string {
    enter('repr');
    const text = stringAt(wasm.objectRepr(passObject(this)));
    wasm.finish();
    return text;
  }

  /** 32 bits, alike for equal objects, and different in each run. Mutable containers and tensors have none. */
  hash(): number {
    return wasm.objectHash(entering('hash', this));
  }

  /** Equality of value. Numbers compare exactly across their types. NaN equals nothing, except inside a container. */
  equals(x: Boxable): boolean {
    const other = readValue(x, 'equals');
    return wasm.objectEquals(passObject(this), passValue(other)) !== 0;
  }

  /** -1, 0 or 1, for real numbers, strs (by code point), lists and tuples; NaN where a NaN decides. */
  compare(x: Boxable): number {
    const other = readValue(x, 'compare');
    return wasm.objectOrder(passObject(this), passValue(other));
  }

  /** Whether both are the very same object. */
  is(x: Boxable): boolean {
    const other = readValue(x, 'is');
    const isSame = passObject(this) >>> 0 === passValue(other) >>> 0;
    wasm.finish();
    return isSame;
  }

  /** Whether the object's type is `type` or derives from it. */
  isInstance(type: OMObject): boolean {
    return wasm.isInstance(entering('isInstance', this), objectPointerOf(type, 'type')) !== 0;
  }

  /** Of a type. */
  get name(): string {
    return literalAt(wasm.typeName(entering('name', this)));
  }

  /** Of a type, and borrowed as `type` is; null for `object`. */
  get base(): OMObject | null {
    const base = wasm.typeBase(entering('base', this));
    return base ? borrowType(base) : null;
  }

  /** Makes an instance of a type. `types.type.call(name, base)` makes a subtype. */
  call(...args: Boxable[]): OMObject {
    const values = readValue(args, 'call');
    return wrap(wasm.callObject(passObject(this), passValue(values)));
  }

  /** The sum of numbers or tensors, or two strs, lists or tuples end to end. */
  add(x: Boxable): OMObject {
    return calculate('add', NumberOp.Add, this, x);
  }

  /** The difference. */
  sub(x: Boxable): OMObject {
    return calculate('sub', NumberOp.Sub, this, x);
  }

  /** The product. */
  mul(x: Boxable): OMObject {
    return calculate('mul', NumberOp.Mul, this, x);
  }

  /** The quotient, where one side is a float or a tensor. */
  div(x: Boxable): OMObject {
    return calculate('div', NumberOp.Div, this, x);
  }

  /** The remainder, with the sign of `x`, where one side is a float or a tensor. */
  mod(x: Boxable): OMObject {
    return calculate('mod', NumberOp.Mod, this, x);
  }

  /** The power, where one side is a float or a tensor. */
  pow(x: Boxable): OMObject {
    return calculate('pow', NumberOp.Pow, this, x);
  }

  /** The negation. */
  neg(): OMObject {
    return wrap(wasm.negateObject(entering('neg', this)));
  }

  /** A container's items, a str's code points, a tensor's first axis or a buffer's bytes. */
  get length(): number {
    return wasm.objectLength(entering('length', this));
  }

  /** By key, or by index, where a negative one counts from the end. A missing one throws `OUT_OF_BOUNDS`. */
  getItem(key: Boxable): OMObject {
    const plainKey = readValue(key, 'getItem');
    return wrap(wasm.getItem(passObject(this), passValue(plainKey)));
  }

  /** A list or dict takes a reference of its own to `value`. A tensor copies it into a row. */
  setItem(key: Boxable, value: Boxable): void {
    const plainKey = readValue(key, 'setItem');
    const plainValue = readValue(value, 'setItem');
    wasm.setItem(passObject(this), passValue(plainKey), passValue(plainValue));
  }

  /** Removes by index or key. A missing one throws `OUT_OF_BOUNDS`. */
  delItem(key: Boxable): void {
    const plainKey = readValue(key, 'delItem');
    wasm.delItem(passObject(this), passValue(plainKey));
  }

  /** Whether `x` is an item, a key, part of a str, or a row or element of a tensor. */
  contains(x: Boxable): boolean {
    const item = readValue(x, 'contains');
    return wasm.containsItem(passObject(this), passValue(item)) !== 0;
  }

  /** A new reference to each item, or to each key of a dict. It throws if a dict's or set's keys change meanwhile. */
  *[Symbol.iterator](): IterableIterator<OMObject> {
    for (let position = 0, version = 0; ; ) {
      cursor[POSITION] = position;
      cursor[VERSION] = version;
      const item = wasm.nextItem(entering('iteration', this));
      if (!item) return;
      position = cursor[POSITION];
      version = cursor[VERSION];
      yield wrap(wasm.takeObject(item));
    }
  }

  /** Adds to the end of a list. */
  append(x: Boxable): void {
    const item = readValue(x, 'append');
    wasm.appendItem(passObject(this), passValue(item));
  }

  /** Adds to a set. */
  insert(x: Boxable): void;
  /** Adds to a list before `index`. An index beyond either end is that end. */
  insert(index: number | bigint | OMObject, x: Boxable): void;
  insert(first: Boxable, second?: Boxable): void {
    const place = second === undefined ? undefined : readValue(first, 'insert');
    const item = readValue(second === undefined ? first : second, 'insert');
    wasm.insertItem(passObject(this), place === undefined ? 0 : passValue(place), passValue(item));
  }

  /** Removes the first item of a list that equals `x`, or a member of a set. It throws if there is none. */
  remove(x: Boxable): void {
    const item = readValue(x, 'remove');
    wasm.removeItem(passObject(this), passValue(item));
  }

  /** Removes and returns the last item of a list. */
  pop(): OMObject {
    return wrap(wasm.popItem(entering('pop', this)));
  }

  /** Appends to a list each item of anything that can be iterated. */
  extend(xs: Boxable): void {
    const items = readValue(xs, 'extend');
    wasm.extendList(passObject(this), passValue(items));
  }

  /** How many items a list holds before it must grow. */
  get capacity(): number {
    return wasm.listCapacity(entering('capacity', this));
  }

  /** The strs of `xs` with this one between them, in one allocation. */
  join(xs: Boxable): OMObject {
    const parts = readValue(xs, 'join');
    return wrap(wasm.joinItems(passObject(this), passValue(parts)));
  }

  /** The bytes that each character of a str takes: 1, 2 or 4. */
  get charWidth(): number {
    return wasm.charWidthOf(entering('charWidth', this));
  }

  /** The 30-bit digits of an int's magnitude, least significant first. */
  get digits(): number[] {
    return digitsAt(entering('digits', this));
  }

  /** A copy of a buffer's bytes, or of a tensor's in C order. */
  toBytes(): Uint8Array {
    return unboxBytes(entering('toBytes', this));
  }

  /** The start of the repr. */
  override toString(): string {
    enter('toString');
    if (!livePointerOf(this)) return 'OMObject (disposed)';
    const text = literalAt(wasm.objectSummary(passObject(this), SHOWN_UNITS));
    wasm.finish();
    return text;
  }

  /** @internal */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return this.toString();
  }
}

class BorrowedType extends OMObject {
  /** It holds no reference to release. */
  override dispose(): void {}
}

const borrowedTypes = new Map<number, OMObject>();

/** The same wrapper each time, for as long as the type lives. */
export function borrowType(pointer: number): OMObject {
  let type = borrowedTypes.get(pointer);
  if (!type || !livePointerOf(type)) {
    const handle = wasm.typeHandle(pointer);
    type = detachReference(new BorrowedType(INTERNAL, BORROWED, pointer));
    typeHandles.set(type, handle);
    borrowedTypes.set(pointer, type);
  }
  return type;
}
