// An image to normalised NCHW, through an onnxruntime session, to the five likeliest classes.
// It needs `npm install onnxruntime-node`, and classifier.onnx beside it.
import { readFileSync } from 'node:fs';
import { fromImage, scope } from 'omtensor';
import { run } from 'omtensor/ort';
import * as ort from 'onnxruntime-node';

// Waves of colour stand in for a canvas's ImageData or sharp's raw output.
const [width, height] = [640, 480];
const data = new Uint8ClampedArray(width * height * 4).map((_, at) => {
  const [x, y, channel] = [(at >> 2) % width, Math.floor((at >> 2) / width), at & 3];
  return Math.floor(128 + 127 * Math.sin((x * (channel + 1)) / 150 + y / 90));
});

const session = await ort.InferenceSession.create(readFileSync(new URL('classifier.onnx', import.meta.url)));
const image = fromImage(
  { data, width, height },
  { size: [224, 224], mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225] },
);
const { logits } = await run(ort, session, { image });

scope(() => {
  const { values, indices } = logits.slice(0).softmax().topk(5);
  for (let rank = 0; rank < 5; rank++) console.log(`class ${indices.get(rank)}: ${values.get(rank).toFixed(4)}`);
});
image.dispose();
logits.dispose();
await session.release();
