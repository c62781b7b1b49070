// Readies the built-in types, once each file has filled the slots of its own.
import '../object/bool';
import '../object/buffer-slots';
import '../object/complex';
import '../object/dict';
import '../object/float';
import '../object/int';
import '../object/list';
import '../object/none';
import '../object/nursery';
import '../object/set';
import '../object/str-slots';
import '../object/tuple';
import './tensor';
import { nurseryType, objectType, TYPE_BYTES, Type } from '../object/object';
import { readyType } from '../object/type';

/** Borrowed. They come in the order of their addresses, a base before its subtypes; null follows the last. */
export function builtinType(index: i32): Type | null {
  const address = changetype<usize>(objectType) + index * TYPE_BYTES;
  return address < changetype<usize>(nurseryType) ? changetype<Type>(address) : null;
}

for (let index = 1; builtinType(index); index++) readyType(changetype<Type>(builtinType(index)));
readyType(nurseryType);
