// A thousand decoding steps: the last token's logits, top-k, and a float16 key-value cache that grows.
import { empty, memoryStats, scope, tensor } from 'omtensor';

const [VOCABULARY, WIDTH, TOP] = [4096, 64, 5];
const noise = (at) => Math.imul(Math.imul(at, at), 0x9e3779b1) / 2 ** 32;
const embeddings = tensor(
  new Float32Array(VOCABULARY * WIDTH).map((_, at) => noise(at)),
  [VOCABULARY, WIDTH],
);

/** Keys and values, in [2, capacity, WIDTH]. Doubling the capacity makes an append cost the same at any length. */
let cache = empty([2, 16, WIDTH], 'float16');
let length = 0;

function makeRoom() {
  if (length < cache.shape[1]) return;
  const larger = empty([2, 2 * length, WIDTH], 'float16');
  scope(() => void larger.slice(null, [0, length]).copyFrom(cache));
  cache.dispose();
  cache = larger;
}

/** Stands in for a model. It caches the token, and gives logits of [1, up to 4 positions, VOCABULARY]. */
function model(token) {
  const key = embeddings.slice(token);
  cache.slice(0, length).copyFrom(key);
  cache.slice(1, length).copyFrom(key.flip(0));
  length++;
  const recentValues = cache.slice(1, [Math.max(length - 4, 0), length]);
  return recentValues.cast('float32').cumsum(0).matmul(embeddings.transpose()).unsqueeze(0);
}

for (let step = 1, token = 1; step <= 1000; step++) {
  makeRoom();
  const probability = scope(() => {
    const { values, indices } = model(token).slice(0, -1).topk(TOP);
    // A real sampler would weigh this draw by the probabilities.
    const choice = Math.floor((noise(step) + 0.5) * TOP);
    token = Number(indices.get(choice));
    return values.softmax().get(choice);
  });
  if (step % 250) continue;
  console.log(`step ${step}: token ${token} with probability ${probability.toFixed(4)}`);
  console.log(`  ${memoryStats().liveObjects} live objects`);
}

const total = scope(() => cache.slice(null, [0, length]).cast('float64').abs().sum().item());
console.log(`${length} cached positions, whose magnitudes sum to ${total.toFixed(2)}`);
cache.dispose();
embeddings.dispose();
