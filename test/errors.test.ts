import { zeros } from 'omtensor';
import { expectError, scoped } from './support/helpers.js';

scoped('errors thrown from deep in the core use up nothing, however many there are', () => {
  const [a, b] = [zeros([2]), zeros([3])];
  for (let count = 0; count < 10_000; count++) {
    try {
      a.div(b);
    } catch {}
  }
  expectError(() => a.div(b), 'SHAPE_MISMATCH');
});
