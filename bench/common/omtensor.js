// The built package and its workloads, which share one runtime. Run `npm run build` at the top of the repository first.
export * from '../../dist/node/bench.js';
export * as om from '../../dist/node/index.js';
