// Who releases a wrapper's reference: `dispose`, the enclosing scope, or failing both the garbage collector.
import { fail } from './errors.js';
import { collected, pressCollector } from './pressure.js';

/** How one class of wrapper lets go of its object. */
export interface Kind {
  release(pointer: number): void;
  /** Called instead of `release` for a wrapper that was dropped. */
  reclaim(pointer: number): void;
}

export interface Wrapper {
  dispose(): void;
}

/**
 * One counted reference to an object in linear memory. Its wrapper keeps it private. It is a class because V8 makes a
 * literal in the old generation once many have survived, which makes every later temporary several times slower.
 */
export class Claim {
  /** 0 once it is released. */
  declare pointer: number;
  declare readonly kind: Kind;
  /** undefined once the garbage collector watches the wrapper, which the claim must then not keep alive. */
  declare wrapper: Wrapper | undefined;
  // Until then it is in a ring: that of the scope it was made in, or the outermost.
  declare previous: Claim;
  declare next: Claim;

  /** Without a `ring`, it is the head of a new one. */
  constructor(pointer: number, kind: Kind, wrapper?: Wrapper, ring?: Claim) {
    this.pointer = pointer;
    this.kind = kind;
    this.wrapper = wrapper;
    this.previous = ring ? ring.previous : this;
    this.next = ring ?? this;
  }
}

/** Keeps programs from making a wrapper over an address of their own. */
export const INTERNAL = Symbol('internal');

const registry = new FinalizationRegistry<Claim>(({ kind, pointer }) => collected(() => kind.reclaim(pointer)));

const RING: Kind = { release() {}, reclaim() {} };
const outermost = new Claim(0, RING);
let currentRing = outermost;
let isSweepDue = false;

/** Takes over a reference to `pointer`, for a wrapper that is being constructed. */
export function stake(key: typeof INTERNAL, wrapper: Wrapper, kind: Kind, pointer: number): Claim {
  if (key !== INTERNAL)
    fail('INVALID_ARGUMENT', 'this class has no public constructor; use tensor(), zeros() or box()');
  const claim = new Claim(pointer, kind, wrapper, currentRing);
  join(claim);
  return claim;
}

/** Makes the claim's neighbours point at it. */
function join(claim: Claim): void {
  claim.previous.next = claim;
  claim.next.previous = claim;
  if (!isSweepDue) scheduleSweep();
}

function leave({ previous, next }: Claim): void {
  previous.next = next;
  next.previous = previous;
}

function moveTo(ring: Claim, claim: Claim): void {
  if (!claim.wrapper || !claim.pointer) return;
  leave(claim);
  claim.previous = ring.previous;
  claim.next = ring;
  join(claim);
}

/** So that a claim which outlives its ring keeps no other wrapper alive. */
function isolate(claim: Claim): void {
  leave(claim);
  claim.previous = claim;
  claim.next = claim;
}

/** Ends the claim, and gives the pointer that the caller must release; 0 if it had ended already. */
export function surrender(claim: Claim): number {
  const { pointer } = claim;
  if (!pointer) return 0;
  claim.pointer = 0;
  if (claim.wrapper) isolate(claim);
  else registry.unregister(claim);
  return pointer;
}

// Registering costs ten times a whole create and dispose, and finalizers run only between tasks. So it waits until
// the running code is done, by when most wrappers are gone.
function scheduleSweep(): void {
  isSweepDue = true;
  Promise.resolve().then(() => {
    isSweepDue = false;
    for (let claim = outermost.next; claim.wrapper; claim = outermost.next) {
      registry.register(claim.wrapper, claim, claim);
      claim.wrapper = undefined;
      isolate(claim);
    }
    pressCollector();
  });
}

/** Takes the claim out of the scope it was made in, leaving it to `dispose` or the garbage collector. */
export function detach(claim: Claim): void {
  moveTo(outermost, claim);
}

let keptByClosingScope: ReadonlySet<unknown> | undefined;

/** For a container's `dispose`: spares a member that the scope which is disposing the container returns. */
export function disposeMember(member: Wrapper, claim: Claim): void {
  if (keptByClosingScope?.has(member)) moveTo(currentRing, claim);
  else member.dispose();
}

/** Starts collecting new wrappers. The function returned ends that, and disposes all of them but the `kept`. */
export function openScope(): (kept: ReadonlySet<unknown>) => Wrapper[] {
  const outer = currentRing;
  const ring = new Claim(0, RING);
  currentRing = ring;
  return (kept) => {
    const survivors: Wrapper[] = [];
    currentRing = outer;
    keptByClosingScope = kept;
    for (let claim = ring.next; claim.wrapper; claim = ring.next) {
      if (kept.has(claim.wrapper)) survivors.push(claim.wrapper);
      disposeMember(claim.wrapper, claim);
      // A program may have replaced the wrapper's `dispose`.
      if (ring.next === claim) moveTo(outer, claim);
    }
    keptByClosingScope = undefined;
    return survivors;
  };
}
