// A handle is the double `generation * 2^32 + slot`. A slot's generation rises each time its object dies, and a slot
// whose generations have run out is never used again, so no handle ever names a second object.
import { ErrorCode } from '../abi/errors';
import { fail } from '../host';
import { allocateRaw, freeRaw, rawFootprint } from '../memory/blocks';
import { heap } from '../memory/heap';
import { FIRST_HANDLE_TABLE, HANDLE_RECORD } from '../memory/map';
import { Obj, Type } from './object';

const FIRST_CAPACITY: u32 = 4096;
/** Handles must stay below 2^53. */
const LAST_GENERATION: u32 = (1 << 21) - 1;
/** Set in the generation of a slot that names nothing, so that no handle matches it. */
const VACANT: u32 = 1 << 31;

@unmanaged
class Slot {
  generation: u32;
  /** The object, or in a vacant slot the next vacant one. */
  target: usize;
}

@unmanaged
class HandleTable {
  slots: usize;
  capacity: u32;
  /** Slots that have been used, from 1 on: slot 0 means "no handle". */
  count: u32;
  firstVacant: u32;
}

const table = changetype<HandleTable>(HANDLE_RECORD);
table.slots = FIRST_HANDLE_TABLE;
table.capacity = FIRST_CAPACITY;
table.count = 1;
slotAt(0).generation = VACANT;

function slotAt(index: u32): Slot {
  return changetype<Slot>(table.slots + (index << 3));
}

/** The table is the runtime's own, so it is left out of the live bytes. */
function growTable(): void {
  const peakBytes = heap.peakBytes;
  const slots = allocateRaw((<u64>table.capacity) << 4);
  memory.copy(slots, table.slots, table.capacity << 3);
  heap.liveBytes -= <u32>rawFootprint(slots);
  heap.peakBytes = peakBytes;
  if (table.slots != FIRST_HANDLE_TABLE) {
    heap.liveBytes += <u32>rawFootprint(table.slots);
    freeRaw(table.slots);
  }
  table.slots = slots;
  table.capacity <<= 1;
}

function addVacantSlot(): void {
  if (table.count == table.capacity) growTable();
  const slot = slotAt(table.count);
  slot.generation = VACANT | 1;
  slot.target = 0;
  table.firstVacant = table.count++;
}

function failLookUp(handle: f64, type: Type): void {
  const bits = <u64>handle;
  const index = <u32>bits;
  if (<f64>bits == handle && index && index < table.count && bits >> 32) {
    if (bits >> 32 < <u64>(slotAt(index).generation & ~VACANT)) {
      fail(ErrorCode.USE_AFTER_FREE, 'handle {n} was already destroyed', handle);
    }
  }
  fail(
    ErrorCode.INVALID_ARGUMENT,
    '{n} is not a {text} handle; pass one that a create function gave',
    handle,
    type.name,
  );
}

export class Handles {
  /** Makes sure that the next `open` has a slot, so that it cannot fail. */
  @inline static prepare(): void {
    if (!table.firstVacant) addVacantSlot();
  }

  /** Gives `object` a slot, which the object must `close` when it dies. */
  @inline static open(object: Obj): u32 {
    const index = table.firstVacant;
    const slot = slotAt(index);
    table.firstVacant = <u32>slot.target;
    slot.target = changetype<usize>(object);
    slot.generation &= ~VACANT;
    return index;
  }

  @inline static close(index: u32): void {
    const slot = slotAt(index);
    const generation = slot.generation;
    slot.generation = (generation + 1) | VACANT;
    if (generation == LAST_GENERATION) return;
    slot.target = table.firstVacant;
    table.firstVacant = index;
  }

  @inline static of(index: u32): f64 {
    return <f64>(((<i64>slotAt(index).generation) << 32) | <i64>index);
  }

  /** Borrowed. */
  @inline static lookUp<T>(handle: f64, type: Type): T {
    if (!(handle >= 0 && handle < 9007199254740992.0)) failLookUp(handle, type);
    const bits = <i64>handle;
    const index = <u32>bits;
    if (<f64>bits != handle || index >= table.count) failLookUp(handle, type);
    const slot = slotAt(index);
    if (slot.generation != <u32>(bits >> 32)) failLookUp(handle, type);
    const object = changetype<Obj>(slot.target);
    if (object.type != type) failLookUp(handle, type);
    return changetype<T>(object);
  }
}
