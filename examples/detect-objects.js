// A YOLO-style detector's output to boxes. Each of 8,400 candidates has a centre, a size and 80 class scores.
import { concat, nms, scope, tensor } from 'omtensor';

// In place of a model: faint noise, and four objects that are each found twenty times, a little apart.
const noise = (at) => Math.imul(Math.imul(at, at), 0x9e3779b1) / 2 ** 32 + 0.5;
const data = new Float32Array(84 * 8400).map((_, at) => noise(at) / 10);
for (let hit = 0; hit < 80; hit++) {
  const [object, candidate] = [hit % 4, hit * 100];
  for (const [row, value] of [100 + 140 * object, 500 - 110 * object, 120, 90].entries()) {
    data[row * 8400 + candidate] = value + 10 * noise(4 * hit + row);
  }
  data[(4 + 17 * object) * 8400 + candidate] = 0.3 + 0.6 * noise(1000 + hit);
}

const detections = scope(() => {
  const output = tensor(data, [1, 84, 8400]);
  const [centres, sizes, classScores] = output.slice(0).split([2, 2, 80]);
  const halves = sizes.div(2);
  const boxes = concat([centres.sub(halves), centres.add(halves)]).transpose();
  const scores = classScores.max(0);
  const kept = nms(boxes, scores, { iou: 0.45, minScore: 0.25 });
  const labels = classScores.gather(kept, 1).argmax(0);
  return kept.toArray().map((candidate, rank) => ({
    label: labels.get(rank),
    score: scores.get(candidate),
    corners: boxes.slice(candidate).toArray(),
  }));
});

for (const { label, score, corners } of detections) {
  console.log(`class ${label}: ${score.toFixed(4)} at ${corners.map((corner) => corner.toFixed(2)).join(', ')}`);
}
