// A contender is `{name, enter(workload, prepared)}`. `enter` checks the contender's result and gives
// `{time(milliseconds)}`, or null if it cannot do that operation.
import { availableParallelism } from 'node:os';
import { memoryCopy } from '../common/memory-copy.js';
import { om, timeJob } from '../common/omtensor.js';

function omtensorOn(name, threads) {
  return {
    name,
    enter(_, prepared) {
      om.configure({ threads });
      const { job } = prepared.verified();
      return {
        time(milliseconds) {
          om.configure({ threads });
          return timeJob(job, milliseconds);
        },
      };
    },
  };
}

export const oneThread = omtensorOn('omtensor, 1 thread', 1);
// The default is a thread for each core. It is spelled out because `configure` keeps the last setting.
export const defaultThreads = omtensorOn('omtensor', availableParallelism());
export const bareCopy = {
  name: 'memory.copy',
  enter(_, prepared) {
    const job = memoryCopy(prepared.verified().bytes);
    return { time: (milliseconds) => timeJob(job, milliseconds) };
  },
};
