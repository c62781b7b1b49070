import { box } from 'omtensor/objects';

/** The outermost of `depth` objects, each made by `wrapIn` from the one before. */
export function nest(depth, wrapIn, innermost = null) {
  let object = box(innermost);
  for (let level = 0; level < depth; level++) {
    const inner = object;
    object = wrapIn(inner);
    inner.dispose();
  }
  return object;
}
