// Every object starts with a reference count and a type. A function's comment says whether the reference that it
// returns is new (the caller releases it), held (the call releases it, see temporaries.ts) or borrowed.
import { allocated } from '../host';
import { Blocks } from '../memory/blocks';
import { heap } from '../memory/heap';
import { BUILTIN_TYPES } from '../memory/map';

@unmanaged
export class Obj {
  refcount: u32;
  type: Type;
}

export type Visit = (child: Obj) => void;

@unmanaged
export class Type extends Obj {
  name: string;
  basicSize: u32;
  itemSize: u32;
  base: Type | null;
  /** Releases what the object refers to, and frees it. */
  dealloc: (object: Obj) => void;
  /** Visits each object that this one holds a reference to. */
  traverse: (object: Obj, visit: Visit) => void;
  /** The bytes that the object itself occupies. */
  sizeOf: (object: Obj) => usize;
}

/** Built-in types sit at constant addresses, so that checking for one costs no load. */
const TYPE_BYTES: usize = 256;
export const typeType = changetype<Type>(BUILTIN_TYPES);
export const objectType = changetype<Type>(BUILTIN_TYPES + TYPE_BYTES);
export const bufferType = changetype<Type>(BUILTIN_TYPES + 2 * TYPE_BYTES);
export const tensorType = changetype<Type>(BUILTIN_TYPES + 3 * TYPE_BYTES);
export const listType = changetype<Type>(BUILTIN_TYPES + 4 * TYPE_BYTES);
export const strType = changetype<Type>(BUILTIN_TYPES + 5 * TYPE_BYTES);

/** The count that static objects start from, which balanced use never takes to zero. */
export const IMMORTAL: u32 = 1 << 30;

export function defineType(type: Type, name: string, basicSize: usize, itemSize: usize): void {
  type.refcount = IMMORTAL;
  type.type = typeType;
  type.name = name;
  type.basicSize = <u32>basicSize;
  type.itemSize = <u32>itemSize;
  type.base = type == objectType ? null : objectType;
  type.traverse = (_object: Obj, _visit: Visit): void => {};
}

defineType(objectType, 'object', offsetof<Obj>(), 0);
defineType(typeType, 'type', offsetof<Type>(), 0);

export class Objects {
  /** New reference, with only its header set. */
  @inline static allocate<T>(type: Type, bytes: usize): T {
    const object = changetype<Obj>(Blocks.allocate(bytes));
    object.refcount = 1;
    object.type = type;
    heap.liveObjects++;
    if (heap.isTracked) allocated(changetype<usize>(object));
    return changetype<T>(object);
  }

  @inline static free(object: Obj, bytes: usize): void {
    heap.liveObjects--;
    Blocks.free(changetype<usize>(object), bytes);
  }
}

export function retain<T>(object: T): T {
  changetype<Obj>(object).refcount++;
  return object;
}

/** null is a no-op. */
export function release(object: Obj | null): void {
  if (!object) return;
  assert(object.refcount && changetype<usize>(object.type), 'a freed object was released');
  if (!--object.refcount) object.type.dealloc(object);
}
