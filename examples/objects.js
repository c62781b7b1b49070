// A layer's name, step count and weights, kept together in the runtime's heap.
import { memoryStats, scope, tensor } from 'omtensor';
import { collectCycles, types } from 'omtensor/objects';

// The scope disposes both Tensors and the type. The layer holds references of its own to all three.
const layer = scope(() => {
  const Layer = types.type.call('Layer', types.dict);
  const weights = { kernel: tensor([1, 2, 3, 4], [2, 2]), bias: tensor([0.5, -0.5]) };
  return Layer.call({ name: 'dense', steps: 2n ** 64n, weights });
});
console.log(layer.repr());

scope(() => {
  const weights = layer.getItem('weights');
  for (const key of weights) {
    const path = types.str.call('.').join([layer.getItem('name'), key]);
    const doubled = weights.getItem(key).mul(2).toJS();
    console.log(`${path.toJS()} doubled: ${JSON.stringify(doubled.toArray())}`);
  }
});

// Counting alone cannot free an object that refers to itself.
layer.setItem('self', layer);
console.log(`${layer.type.name} derives from ${layer.type.base.name}, and this one has ${layer.refCount} references`);
layer.dispose();
console.log(`${collectCycles()} objects were in a cycle; ${memoryStats().liveObjects} are left alive`);
