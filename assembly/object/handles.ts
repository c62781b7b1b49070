// A handle is the double `2^52 + generation * 2^32 + slot`, whose low word is then the slot and whose high word tells
// the generation. A slot's generation rises each time its object dies, and a slot whose generations have run out is
// never used again, so no handle ever names a second object.
import { ErrorCode } from '../abi/errors';
import { fail } from '../host';
import { allocateRaw, freeRaw, rawFootprint } from '../memory/blocks';
import { heap } from '../memory/heap';
import { FIRST_HANDLE_TABLE, HANDLE_RECORD } from '../memory/map';
import { Obj, Type } from './object';

const FIRST_CAPACITY: u32 = 2048;
/** As the high words of handles. */
const FIRST_GENERATION: u32 = 0x43300000;
const LAST_GENERATION: u32 = 0x433fffff;

@unmanaged
class Slot {
  /** That of the slot's object, or while the slot is vacant, of its next. */
  generation: u32;
  /** null while the slot is vacant. */
  object: Obj | null;
  nextVacant: u32;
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

function slotAt(index: u32): Slot {
  return changetype<Slot>(table.slots + index * offsetof<Slot>());
}

/** The table is the runtime's own, so it is left out of the live bytes. */
function growTable(): void {
  const peakBytes = heap.peakBytes;
  const slots = allocateRaw(2 * <u64>table.capacity * offsetof<Slot>());
  memory.copy(slots, table.slots, table.capacity * offsetof<Slot>());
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
  slot.generation = FIRST_GENERATION;
  slot.object = null;
  slot.nextVacant = 0;
  table.firstVacant = table.count++;
}

function failLookUp(handle: f64, type: Type): void {
  const index = <u32>reinterpret<u64>(handle);
  const generation = <u32>(reinterpret<u64>(handle) >> 32);
  if (index < table.count && generation >= FIRST_GENERATION && generation < slotAt(index).generation) {
    fail(ErrorCode.USE_AFTER_FREE, 'handle {n} was already destroyed', handle);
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
    table.firstVacant = slot.nextVacant;
    slot.object = object;
    return index;
  }

  @inline static close(index: u32): void {
    const slot = slotAt(index);
    const generation = slot.generation;
    slot.generation = generation + 1;
    slot.object = null;
    const next = table.firstVacant;
    slot.nextVacant = next;
    table.firstVacant = select<u32>(next, index, generation == LAST_GENERATION);
  }

  @inline static of(index: u32): f64 {
    return reinterpret<f64>(((<u64>slotAt(index).generation) << 32) | <u64>index);
  }

  /** Borrowed. */
  @inline static lookUp<T>(handle: f64, type: Type): T {
    const index = <u32>reinterpret<u64>(handle);
    if (index < table.count) {
      const slot = slotAt(index);
      // A vacant slot's null reads the zeros at address 0, and so has no type.
      const object = changetype<Obj>(slot.object);
      if (slot.generation == <u32>(reinterpret<u64>(handle) >> 32) && object.type == type) return changetype<T>(object);
    }
    failLookUp(handle, type);
    return unreachable();
  }
}
