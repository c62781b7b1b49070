// References that last until the current call into the module ends. `fail` throws through the wasm frames, so what a
// function allocates goes here at once, and no error path has clean-up code of its own.
import { FIRST_HANDLE_TABLE, TEMPORARIES } from '../memory/map';
import { Obj, release } from './object';

let top: usize = TEMPORARIES;

/** Steals a new reference and lends it back. */
export function hold<T>(object: T): T {
  assert(top < FIRST_HANDLE_TABLE, 'a loop holds temporaries without releasing them');
  store<T>(top, object);
  top += 4;
  return object;
}

export function isOnlyHeld(object: Obj): bool {
  return top == TEMPORARIES + 4 && load<Obj>(TEMPORARIES) == object;
}

/** Takes back the reference that was held last. */
export function keepLastHeld(): void {
  top -= 4;
}

/** Steals a new reference, to take the place of the first that was held after `mark`. */
export function replaceHeld(mark: usize, object: Obj): void {
  release(load<Obj>(mark));
  store<Obj>(mark, object);
}

/** A point to `releaseSince`, for loops that would otherwise hold without bound. */
export function markTemporaries(): usize {
  return top;
}

export function releaseSince(mark: usize): void {
  while (top > mark) {
    top -= 4;
    release(load<Obj>(top));
  }
}

export function releaseLastHeld(): void {
  releaseSince(top - 4);
}

/** Every export that holds anything ends with this. The host calls it before it throws. */
export function finish(): void {
  releaseSince(TEMPORARIES);
}
