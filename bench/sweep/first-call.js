// Prints the nanoseconds of an operation's first call in this process, and of its calls once warm.
import { om, timeJob } from '../common/omtensor.js';
import { Matrices, variantsOf } from './cases.js';
import { OPERATIONS, withJob } from './operations.js';

const { name, shape, threads } = JSON.parse(process.argv[2]);
om.configure({ threads });
const operation = OPERATIONS.find((candidate) => candidate.name === name);
const times = await withJob(operation, new Matrices(shape), variantsOf(operation)[0], ({ job, firstCall }) => ({
  first: firstCall,
  warm: timeJob(job, 20),
}));
console.log(JSON.stringify(times));
