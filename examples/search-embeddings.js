// Token embeddings and an attention mask to unit vectors, and for each the nearest 10 of 100,000 by cosine.
import { empty, scope, tensor } from 'omtensor';

/** Stands in for a model's output, written straight into the tensor's memory. */
function noise(shape, start) {
  const result = empty(shape);
  const data = result.borrow();
  for (let at = 0; at < data.length; at++)
    data[at] = Math.imul(Math.imul(start + at, start + at), 0x9e3779b1) / 2 ** 32;
  return result;
}

scope(() => {
  const documents = noise([100_000, 384], 0);
  documents.normalize(-1, { out: documents });

  // Two queries, of six tokens and of four with padding.
  const tokens = noise([2, 6, 384], 50_000_000);
  const mask = tensor([1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0], [2, 6], 'int64').unsqueeze(-1);
  const queries = tokens.mul(mask).sum(1).div(mask.sum(1)).normalize();

  const { values, indices } = queries.matmul(documents.transpose()).topk(10);
  for (const [query, nearest] of indices.toArray().entries()) {
    console.log(`query ${query}`);
    for (const [rank, index] of nearest.entries()) {
      console.log(`  document ${index}: ${values.get(query, rank).toFixed(4)}`);
    }
  }
});
