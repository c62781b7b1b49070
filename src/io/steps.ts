/**
 * Work that may have to wait for a file. It yields a promise only when it must wait, so that one parser or writer
 * serves both the synchronous functions on bytes and the asynchronous ones on paths.
 *
 * V8 builds a prototype for each generator closure, so code that runs once a tensor uses functions and methods instead.
 */
export type Steps<Result = void> = Generator<Promise<unknown>, Result, unknown>;

/** `await` for steps. */
export function* wait<Result>(promise: Promise<Result>): Steps<Result> {
  return (yield promise) as Result;
}

/** Steps that have their result at once. */
// biome-ignore lint/correctness/useYield: there is nothing to wait for
export function* ready<Result>(result: Result): Steps<Result> {
  return result;
}

/** Runs steps whose input and output are in memory, and which therefore never wait. */
export function runSync<Result>(steps: Steps<Result>): Result {
  return steps.next().value as Result;
}

/** Runs steps to their end. A rejection is thrown where they waited, so their clean-up runs. */
export async function runAsync<Result>(steps: Steps<Result>): Promise<Result> {
  let step = steps.next();
  while (!step.done) {
    step = await step.value.then(
      (value) => steps.next(value),
      (error: unknown) => steps.throw(error),
    );
  }
  return step.value;
}
