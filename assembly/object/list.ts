// The items live apart from the header, so that a list keeps its address as it grows.
import { allocateRaw, freeRaw } from '../memory/blocks';
import { Handles } from './handles';
import { defineType, listType, Obj, Objects, release, retain, Visit } from './object';
import { hold } from './temporaries';

@unmanaged
export class List extends Obj {
  size: i32;
  capacity: i32;
  items: usize;
  /** 0 unless the list is an OMTensorList. */
  handleSlot: u32;

  /** Borrowed. */
  @inline at(index: i32): Obj {
    return load<Obj>(this.items + (index << 2));
  }

  /** Adds a reference to `item`, within the capacity. */
  push(item: Obj): void {
    assert(this.size < this.capacity);
    store<Obj>(this.items + (this.size++ << 2), retain(item));
  }
}

/** Held. */
export function newList(capacity: i32): List {
  const list = hold(Objects.allocate<List>(listType, offsetof<List>()));
  memory.fill(changetype<usize>(list) + offsetof<Obj>(), 0, offsetof<List>() - offsetof<Obj>());
  if (capacity) list.items = allocateRaw((<u64>capacity) << 2);
  list.capacity = capacity;
  return list;
}

function traverseList(object: Obj, visit: Visit): void {
  const list = changetype<List>(object);
  for (let index = 0; index < list.size; index++) visit(list.at(index));
}

defineType(listType, 'list', offsetof<List>(), 4);
listType.traverse = traverseList;
listType.sizeOf = (object: Obj): usize => offsetof<List>() + (changetype<List>(object).capacity << 2);
listType.dealloc = (object: Obj): void => {
  const list = changetype<List>(object);
  if (list.handleSlot) Handles.close(list.handleSlot);
  traverseList(list, (item: Obj): void => release(item));
  freeRaw(list.items);
  Objects.free(list, offsetof<List>());
};
