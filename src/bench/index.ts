// What `omtensor bench` and the comparisons in bench/ share. Not a public entry point.
export { describeError, formatNumber, formatRatio, formatTime } from './format.js';
export { BENCH_DTYPES, type BenchDtype, sizeOf } from './operation.js';
export { IMAGE_MEAN, IMAGE_STD, resizedLength } from './operations/vision.js';
export { LOOP_DTYPES, prepare } from './prepare.js';
export { keep, timeJob } from './timing.js';
export {
  BANDWIDTH_WORKLOADS,
  FAMILY_WORKLOADS,
  HANDLE_WORKLOADS,
  HEADLINE_WORKLOADS,
  labelOf,
  matches,
  type Workload,
} from './workloads.js';
