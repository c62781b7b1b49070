export * from './data.js';
export * from './data-types.js';
export * from './fields.js';
export * from './lifecycle.js';
export * from './lists.js';
export { getDataTypeSize, omFree, omMalloc, omView } from './memory.js';
export * from './print.js';
