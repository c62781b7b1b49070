// Groups of rows for the C API, in the form that tensor-operations.js describes.
import { om } from '../common/omtensor.js';
import { WRITABLE_LAYOUTS } from './cases.js';

/** A tensor like the operand that only the C API holds, so that the setters take it. */
function owned({ a, shape, afterwards }) {
  const handle = om.omTensorCreateEmpty(shape, shape.length, om.omTensorGetDataType(a.handle));
  afterwards(() => om.omTensorDestroy(handle));
  return handle;
}

function listed({ a, b, afterwards }) {
  const list = om.omTensorListCreate([a.handle, b.handle], 2);
  afterwards(() => om.omTensorListDestroyShallow(list));
  return list;
}

/** Rows that call each named function with the arguments that `argumentsOf` makes from the Case. */
function calls(names, argumentsOf) {
  const row = (name) => (given) => om[name].bind(null, ...argumentsOf(given));
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, row(name)]));
}

/** A row that creates a tensor and destroys it. `dataOf` gives the arguments on either side of shape, rank and dtype. */
const creating = (name, dataOf) => (given) => {
  const { a, shape } = given;
  const [before, after] = dataOf(a);
  const create = om[name].bind(null, ...before, shape, shape.length, om.omTensorGetDataType(a.handle), ...after);
  return () => om.omTensorDestroy(create());
};

const address = (a) => om.omTensorGetDataPtr(a.handle);
const GETTERS = `omTensorGetDataPtr omTensorGetAllocatedPtr omTensorGetShape omTensorGetStrides omTensorGetDataType
  omTensorGetBufferSize omTensorGetRank omTensorGetNumElems omTensorGetOwning omTensorGetRefCount omTensorGetData`;

const descriptors = {
  perCall: true,
  layouts: ['dense'],
  rows: {
    'omTensorCreate omTensorDestroy': creating('omTensorCreate', (a) => [[address(a)], []]),
    'omTensorCreate over a view': creating('omTensorCreate', (a) => [[a.borrow()], []]),
    omTensorCreateWithOwnership: creating('omTensorCreateWithOwnership', (a) => [[address(a)], [0]]),
    omTensorCreateEmpty: creating('omTensorCreateEmpty', () => [[], []]),
    omTensorCreateUntyped: () => () => om.omTensorDestroy(om.omTensorCreateUntyped(2)),
    'omMalloc omFree':
      ({ a: { nbytes } }) =>
      () =>
        om.omFree(om.omMalloc(nbytes)),
    omTensorRetain:
      ({ a: { handle } }) =>
      () =>
        om.omTensorDestroy(om.omTensorRetain(handle)),
    fromHandle:
      ({ a: { handle } }) =>
      () =>
        om.Tensor.fromHandle(handle),
    ...calls(GETTERS, ({ a }) => [a.handle]),
    ...calls('omView', ({ a }) => [address(a), om.omTensorGetDataType(a.handle), a.size]),
    ...calls('getDataTypeSize', ({ a }) => [om.omTensorGetDataType(a.handle)]),
    ...calls('omTensorGetElem omTensorComputeElemOffset', ({ a }) => [a.handle, [1, 2]]),
    ...calls('omTensorSetElem', (given) => [owned(given), [1, 2], 3]),
    ...calls('omTensorSetShape', (given) => [owned(given), given.shape]),
    ...calls('omTensorSetStrides omTensorSetStridesWithPyArrayStrides', (given) => [owned(given), [16, 8]]),
    ...calls('omTensorSetDataType', (given) => [owned(given), om.ONNX_TYPE_INT8]),
    ...calls('omTensorSetOwning', (given) => [owned(given), 1]),
    ...calls('omTensorSetDataPtr', (given) => [owned(given), 0, address(given.a), address(given.a)]),
    ...calls('omTensorListGetOmtArray omTensorListGetSize', (given) => [listed(given)]),
    ...calls('omTensorListGetOmtByIndex', (given) => [listed(given), 1]),
    'omTensorListCreate omTensorListDestroyShallow':
      ({ a, b }) =>
      () =>
        om.omTensorListDestroyShallow(om.omTensorListCreate([a.handle, b.handle], 2)),
    omTensorListDestroy: () => () => om.omTensorListDestroy(om.omTensorListCreate([om.omTensorCreateUntyped(2)], 1)),
  },
};

export const C_GROUPS = [
  descriptors,
  {
    layouts: ['dense'],
    rows: { 'omTensorCreate from a JS array': creating('omTensorCreate', (a) => [[a.toTypedArray()], []]) },
  },
  { layouts: WRITABLE_LAYOUTS, rows: calls('omTensorFill', ({ target }) => [target.handle, 3]) },
  {
    rows: {
      ...calls('omTensorCopy', (given) => [owned(given), given.a.handle]),
      ...calls('omTensorAreTwoOmtsClose', ({ a, hold }) => [a.handle, hold(() => a.clone()).handle]),
    },
  },
  // omTensorPrint is this and a write to stdout.
  { sizes: ['tiny', 'cache'], rows: calls('omTensorFormat', ({ a }) => ['%d', a.handle]) },
];
