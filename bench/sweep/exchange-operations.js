// Groups of rows for the bridge and the file formats, in the form that tensor-operations.js describes.
// Each loads its entry point when it runs, so that the other rows' first calls are timed without it.
const bridge = async () => ({ ort: await import('onnxruntime-common'), ...(await import('../../dist/node/ort.js')) });
const io = () => import('../../dist/node/io.js');
const inEachFormat = (name, row) =>
  Object.fromEntries(['npy', 'safetensors', 'pb'].map((format) => [`${name} ${format}`, row(format)]));

const outward = {
  rows: {
    async toOrt({ a }) {
      const { ort, toOrt } = await bridge();
      return () => toOrt(ort, a).data;
    },
    ...inEachFormat(
      'encodeTensor',
      (format) =>
        async ({ a }) =>
          (await io()).encodeTensor.bind(null, a, format),
    ),
  },
};

const inward = {
  layouts: ['dense'],
  rows: {
    async fromOrt({ a }) {
      const { ort, toOrt, fromOrt } = await bridge();
      return fromOrt.bind(null, toOrt(ort, a));
    },
    ...inEachFormat('decodeTensor', (format) => async ({ a }) => {
      const { encodeTensor, decodeTensor } = await io();
      return decodeTensor.bind(null, encodeTensor(a, format), format);
    }),
  },
};

export const EXCHANGE_GROUPS = [outward, inward];
