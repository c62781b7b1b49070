// Runs one JS library for libraries.js. Its module gives `load`, `read` and `release` for arrays, and `operations`:
// functions that take the inputs and give a call to time, or several ways of making it.
import { parentPort, workerData } from 'node:worker_threads';
import { describeError, timeJob } from '../../common/omtensor.js';

const { load, read, release, operations } = (await import(workerData)).default;
let arrays = [];
let ways = [];

const calls = {
  /** Gives the result of each way of doing the operation. */
  load({ operation, inputs }) {
    for (const array of arrays.splice(0)) release(array);
    if (!operations[operation]) return [];
    arrays = inputs.map(load);
    ways = [operations[operation](...arrays)].flat();
    return ways.map((run) => {
      const result = run();
      const values = read(result).slice();
      release(result);
      return values;
    });
  },
  time: ({ milliseconds }) => Math.min(...ways.map((run) => timeJob({ run, release }, milliseconds))),
};

parentPort.on('message', (request) => {
  try {
    parentPort.postMessage({ value: calls[request.call](request) });
  } catch (error) {
    parentPort.postMessage({ error: describeError(error) });
  }
});
