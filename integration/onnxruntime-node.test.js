import * as ort from 'onnxruntime-node';
import { testBridge } from './bridge.ts';

testBridge('onnxruntime-node', ort);
