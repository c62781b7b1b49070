/** Tensor files: NumPy's .npy and .npz, safetensors, and ONNX's TensorProto. */
export type { Format } from './formats.js';
export type { FileInfo, LoadOptions, TensorInfo } from './load.js';
export { decodeTensor, decodeTensors, inspect, loadTensor, loadTensors } from './load.js';
export type { NamedTensors, SaveOptions, SaveTensorOptions } from './save.js';
export { encodeTensor, encodeTensors, saveTensor, saveTensors } from './save.js';
export type { Metadata } from './stored.js';
export { TensorDict } from './tensor-dict.js';
