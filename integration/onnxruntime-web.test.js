import * as ort from 'onnxruntime-web';
import { testBridge } from './bridge.ts';

testBridge('onnxruntime-web', ort);
