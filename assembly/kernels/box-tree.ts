// A packed tree of boxes, so that a box is compared only with those near it. A node has four planes of FANOUT slots:
// left, top, and then right and bottom negated, which lets one comparison serve all four. A leaf's slots hold boxes,
// and any other node's hold its children's bounds. An empty slot has a left of infinity.

const FANOUT_BITS: u32 = 4;
const FANOUT: u32 = 1 << FANOUT_BITS;
/** Enough for 2^32 boxes. */
const MAX_LEVELS = 8;
const HEADER_BYTES: usize = 64;

/** Each level rounds up by less than a node. */
export function boxTreeBytes<T>(count: u32): u64 {
  return HEADER_BYTES + (<u64>count / (FANOUT - 1) + MAX_LEVELS + 1) * 4 * FANOUT * sizeof<T>();
}

/** `T` is f32 or f64. The header is followed by the address of each level, from the leaves up. */
@unmanaged
export class BoxTree<T> {
  private root: i32;

  /** Makes `count` leaf slots, all empty. */
  prepare(count: u32): void {
    let node = changetype<usize>(this) + HEADER_BYTES;
    this.root = -1;
    do {
      count = (count + FANOUT - 1) >> FANOUT_BITS;
      store<usize>(changetype<usize>(this) + (++this.root << 2), node, 4);
      for (const end = node + count * 4 * this.plane; node < end; node += 16)
        v128.store(node, v128.splat<T>(<T>Infinity));
    } while (count > 1);
  }

  /** `box` is four coordinates as the planes have them, and has a positive, finite area. */
  put(slot: u32, box: usize): void {
    const at = this.slotAt(0, slot);
    for (let side: usize = 0; side < 4; side++) store<T>(at + side * this.plane, load<T>(box + side * sizeof<T>()));
  }

  /** Bounds the `count` leaf slots, once the boxes are put. */
  close(count: u32): void {
    for (let level = 0; level < this.root; level++) {
      count = (count + FANOUT - 1) >> FANOUT_BITS;
      for (let child: u32 = 0; child < count; child++) {
        const from = this.slotAt(level, child << FANOUT_BITS);
        for (let side: usize = 0; side < 4 * this.plane; side += this.plane) {
          let least = v128.load(from + side);
          for (let at: usize = 16; at < this.plane; at += 16) least = v128.pmin<T>(least, v128.load(from + side + at));
          least = v128.pmin<T>(least, v128.shuffle<u64>(least, least, 1, 0));
          if (sizeof<T>() == 4) least = v128.pmin<T>(least, v128.shuffle<u32>(least, least, 1, 0, 3, 2));
          store<T>(this.slotAt(level + 1, child) + side, v128.extract_lane<T>(least, 0));
        }
      }
    }
  }

  /**
   * Removes the box in `slot`, and every box whose intersection over union with it exceeds `iou`. Returns false if it
   * was gone already.
   */
  take(slot: u32, iou: T): bool {
    const at = this.slotAt(0, slot);
    const left = load<T>(at);
    if (left == <T>Infinity) return false;
    store<T>(at, <T>Infinity);
    this.clear(this.root, 0, v128.splat<T>(left), at, v128.splat<T>(iou));
    return true;
  }

  @inline private get plane(): usize {
    return FANOUT * sizeof<T>();
  }

  @inline private slotAt(level: i32, slot: u32): usize {
    const nodes = load<usize>(changetype<usize>(this) + (level << 2), 4);
    return nodes + (slot >> FANOUT_BITS) * 4 * this.plane + (slot & (FANOUT - 1)) * sizeof<T>();
  }

  /** The taken box has the rest of its coordinates at `taken`. */
  private clear(level: i32, first: u32, left: v128, taken: usize, iou: v128): void {
    const plane = this.plane;
    const top = v128.load_splat<T>(taken + plane);
    const right = v128.load_splat<T>(taken + 2 * plane);
    const bottom = v128.load_splat<T>(taken + 3 * plane);
    const area = v128.mul<T>(v128.add<T>(left, right), v128.add<T>(top, bottom));
    // A union is no smaller than the box, so less than this cannot reach `iou`, even by rounding.
    const enough = v128.mul<T>(area, v128.mul<T>(iou, v128.splat<T>(<T>0.999)));
    const zero = i32x4.splat(0);
    const node = this.slotAt(level, first);
    let near: u32 = 0;
    for (let at = node; at < node + plane; at += 16) {
      const lefts = v128.load(at);
      const tops = v128.load(at + plane);
      const rights = v128.load(at + 2 * plane);
      const bottoms = v128.load(at + 3 * plane);
      // Both are negative where the boxes meet.
      const width = v128.add<T>(v128.pmax<T>(lefts, left), v128.pmax<T>(rights, right));
      const height = v128.add<T>(v128.pmax<T>(tops, top), v128.pmax<T>(bottoms, bottom));
      const shared = v128.mul<T>(width, height);
      let hits = v128.and(v128.lt<T>(v128.pmax<T>(width, height), zero), v128.ge<T>(shared, enough));
      if (level) {
        near |=
          (<u32>(sizeof<T>() == 4 ? i32x4.bitmask(hits) : i64x2.bitmask(hits))) << (<u32>((at - node) / sizeof<T>()));
      } else {
        const areas = v128.mul<T>(v128.add<T>(lefts, rights), v128.add<T>(tops, bottoms));
        hits = v128.and(hits, v128.gt<T>(v128.div<T>(shared, v128.sub<T>(v128.add<T>(areas, area), shared)), iou));
        v128.store(at, v128.bitselect(v128.splat<T>(<T>Infinity), lefts, hits));
      }
    }
    for (; near; near &= near - 1) this.clear(level - 1, (first + ctz(near)) << FANOUT_BITS, left, taken, iou);
  }
}
