// The writing half of round-trip.py, which sends the samples on standard input.
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { fromBytes, tensor } from 'omtensor';
import { saveTensor, saveTensors } from 'omtensor/io';

const { folder, metadata, samples } = await json(process.stdin);

for (const { dtype, shape, hex, values, numpy, safetensors } of samples) {
  const dense = values ? tensor(values, shape, dtype) : fromBytes(Buffer.from(hex, 'hex'), shape, dtype);
  const views = {
    dense,
    transposed: dense.transpose([2, 0, 1]),
    sliced: dense.slice([null, null, -1], [1, 4], [null, null, 3]),
    broadcast: dense.slice(0, 0).broadcastTo([3, 7]),
    scalar: dense.slice(1, 2, 3),
    empty: dense.slice(null, [0, 0]),
  };
  const stem = join(folder, dtype);
  for (const [name, view] of Object.entries(views)) {
    if (numpy) await saveTensor(`${stem}-${name}.npy`, view);
    await saveTensors(`${stem}-${name}.pb`, { [name]: view }, { metadata });
  }
  if (numpy) await saveTensors(`${stem}.npz`, views, { metadata });
  if (numpy) await saveTensors(`${stem}-deflated.npz`, views, { metadata, compress: true });
  if (safetensors) await saveTensors(`${stem}.safetensors`, views, { metadata });
}
