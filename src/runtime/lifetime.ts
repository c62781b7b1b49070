// Who releases a wrapper's reference: `dispose`, the enclosing scope, or failing both the garbage collector.
/// <reference lib="esnext.disposable" preserve="true" />
import { fail } from './errors.js';
import { collected, pressCollector } from './pressure.js';

/** How one class of wrapper lets go of its object. */
export interface Kind {
  release(pointer: number): void;
  /** Called instead of `release` for a wrapper that was dropped. */
  reclaim(pointer: number): void;
}

const registry = new FinalizationRegistry<{ kind: Kind; pointer: number }>(({ kind, pointer }) => {
  collected(() => kind.reclaim(pointer));
});

const RING: Kind = { release() {}, reclaim() {} };
/** Keeps programs from making a wrapper over an address of their own. */
export const INTERNAL = Symbol('internal');

/** The address of a live wrapper's object; 0 once it is disposed, and undefined if `value` is no wrapper of `kind`. */
export let peek: (value: unknown, kind: Kind) => number | undefined;
let moveTo: (reference: Reference, ring: Reference) => void;
let firstOf: (ring: Reference) => Reference | undefined;
let register: (reference: Reference) => void;

/** One counted reference to an object in linear memory. */
export class Reference {
  #pointer: number;
  readonly #kind: Kind;
  // Each scope is a ring of the wrappers made in it. A wrapper in no ring is its own neighbour.
  #previous: Reference = this;
  #next: Reference = this;
  #isRegistered = false;

  /** @internal Takes over a reference to `pointer`. */
  constructor(key: typeof INTERNAL, kind: Kind, pointer: number) {
    if (key !== INTERNAL)
      fail('INVALID_ARGUMENT', 'this class has no public constructor; use tensor(), zeros() or box()');
    this.#pointer = pointer;
    this.#kind = kind;
    if (kind !== RING) this.#join(currentRing);
  }

  /** Releases the reference. Calling it again does nothing; any other use then throws `USE_AFTER_FREE`. */
  dispose(): void {
    const pointer = this.#pointer;
    if (!pointer) return;
    this.#pointer = 0;
    if (this.#isRegistered) registry.unregister(this);
    else this.#leave();
    this.#kind.release(pointer);
  }

  /** Lets `using` dispose it. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  #join(ring: Reference): void {
    const last = ring.#previous;
    this.#previous = last;
    this.#next = ring;
    last.#next = this;
    ring.#previous = this;
    if (!isSweepDue) scheduleSweep();
  }

  #leave(): void {
    this.#previous.#next = this.#next;
    this.#next.#previous = this.#previous;
    this.#previous = this;
    this.#next = this;
  }

  static {
    peek = (value, kind) =>
      typeof value === 'object' && value !== null && #kind in value && value.#kind === kind
        ? value.#pointer
        : undefined;
    firstOf = (ring) => (ring.#next === ring ? undefined : ring.#next);
    moveTo = (reference, ring) => {
      if (reference.#isRegistered || !reference.#pointer) return;
      reference.#leave();
      reference.#join(ring);
    };
    register = (reference) => {
      reference.#leave();
      reference.#isRegistered = true;
      registry.register(reference, { kind: reference.#kind, pointer: reference.#pointer }, reference);
    };
  }
}

/** The wrappers made outside any scope since the last sweep. */
const unscoped = new Reference(INTERNAL, RING, 0);
let currentRing = unscoped;
let isSweepDue = false;

// Registering costs ten times a whole create and dispose, and finalizers run only between tasks. So it waits until
// the running code is done, by when most wrappers are gone.
function scheduleSweep(): void {
  isSweepDue = true;
  Promise.resolve().then(() => {
    isSweepDue = false;
    for (let survivor = firstOf(unscoped); survivor; survivor = firstOf(unscoped)) register(survivor);
    pressCollector();
  });
}

/** Takes `reference` out of the scope it was made in, leaving it to `dispose` or the garbage collector. */
export function detach<T extends Reference>(reference: T): T {
  moveTo(reference, unscoped);
  return reference;
}

let keptByClosingScope: ReadonlySet<unknown> | undefined;

/** For a container's `dispose`: spares a member that the scope which is disposing the container returns. */
export function disposeMember(member: Reference): void {
  if (keptByClosingScope?.has(member)) moveTo(member, currentRing);
  else member.dispose();
}

/** Starts collecting new wrappers. The function returned ends that, and disposes all of them but the `kept`. */
export function openScope(): (kept: ReadonlySet<unknown>) => Reference[] {
  const outer = currentRing;
  const ring = new Reference(INTERNAL, RING, 0);
  currentRing = ring;
  return (kept) => {
    const survivors: Reference[] = [];
    currentRing = outer;
    keptByClosingScope = kept;
    for (let reference = firstOf(ring); reference; reference = firstOf(ring)) {
      if (kept.has(reference)) survivors.push(reference);
      disposeMember(reference);
    }
    keptByClosingScope = undefined;
    return survivors;
  };
}
