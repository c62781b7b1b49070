// Prints the nanoseconds from importing omtensor to holding a first tensor. Run in a process of its own.
const start = performance.now();
const { tensor } = await import('../../dist/node/index.js');
const first = tensor([1, 2, 3]);
const elapsed = performance.now() - start;
first.dispose();
console.log(elapsed * 1e6);
