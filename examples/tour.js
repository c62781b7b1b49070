// A tour of the C API and of Tensor.
import * as om from 'omtensor';

console.log("The C API, as in onnx-mlir's OMTensor.h:");
const data = om.omMalloc(6 * 4);
om.omView(data, om.ONNX_TYPE_FLOAT, 6).set([1, 2, 3, 4, 5, 6]);
const handle = om.omTensorCreateWithOwnership(data, [2, 3], 2, om.ONNX_TYPE_FLOAT, true);
om.omTensorPrint('%s%d', handle);

om.scope(() => {
  const t = om.Tensor.fromHandle(handle);
  console.log('\nThe same memory as a Tensor, transposed without a copy:');
  console.log(t.transpose());
  console.log('\nOperations broadcast. Each row less the mean row:');
  console.log(t.sub(t.mean(0)));
  console.log('\nEvery ONNX dtype is there. Thirds, in 8-bit floats:');
  console.log(t.div(3).cast('float8e4m3fn'));
});

console.log('\nWhat is undefined in C is an error here. Destroying the tensor twice:');
om.omTensorDestroy(handle);
try {
  om.omTensorDestroy(handle);
} catch (error) {
  console.log(`${error.code}: ${error.message}`);
}

console.log(`\n${om.memoryStats().liveObjects} objects are left alive.\n`);
