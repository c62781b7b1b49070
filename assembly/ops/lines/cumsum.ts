// Threads share the lines out but never cut one, so that the sums of terms that are not negative never step down.
import { DType } from '../../abi/dtypes';
import { requireReal } from '../../dtype/dtype';
import { sumTypeOf } from '../../dtype/promotion';
import { scanColumns, scanLine } from '../../kernels/lines/running-sum';
import { partsOf } from '../../memory/parts';
import { resolveAxis } from '../../tensor/shape';
import { Tensor } from '../../tensor/tensor';
import { workArea } from '../../threads/area';
import { inParallel, Task } from '../../threads/pool';
import { connectLines, deliverLines, LINE_SETTINGS, lines, measureLines, targetOfLines } from './lines';

/** The columns that are scanned together. */
const STRIP: u32 = 256;
const ELEMENT_COST: u64 = 48;

@unmanaged
class Scan {
  isExclusive: bool;
  isReversed: bool;
}

const scan = changetype<Scan>(LINE_SETTINGS);

function stripCount(): u32 {
  return partsOf(lines.inner, STRIP);
}

function scanStrips<T>(): Task {
  return (begin: u32, end: u32): void => {
    const length = lines.length;
    const inner = lines.inner;
    const strips = stripCount();
    const rowBytes = <isize>(inner * sizeof<T>());
    const step = scan.isReversed ? -rowBytes : rowBytes;
    const firstRow = scan.isReversed ? length - 1 : 0;
    for (let item = begin; item < end; item++) {
      const outer = strips == 1 ? item : item / strips;
      const col = (item - outer * strips) * STRIP;
      const at = (outer * length + firstRow) * rowBytes + col * sizeof<T>();
      if (inner == 1) scanLine<T>(lines.target + at, lines.source + at, step, length, scan.isExclusive);
      else
        scanColumns<T>(
          lines.target + at,
          lines.source + at,
          step,
          length,
          min(inner - col, STRIP),
          scan.isExclusive,
          workArea(),
        );
    }
  };
}

export function cumsum(source: Tensor, axis: f64, isExclusive: bool, isReversed: bool, out: Tensor | null): Tensor {
  requireReal(source.dtype);
  const along = resolveAxis(axis, source.rank);
  const dtype = sumTypeOf(source.dtype);
  const target = targetOfLines(source, dtype, out);
  if (source.count) {
    connectLines(source, target);
    measureLines(source, along);
    scan.isExclusive = isExclusive;
    scan.isReversed = isReversed;
    const as = target.dtype;
    const task = as == DType.Float32 ? scanStrips<f32>() : as == DType.Float64 ? scanStrips<f64>() : scanStrips<i64>();
    inParallel(task, lines.outer * stripCount(), ELEMENT_COST * lines.length * min(lines.inner, STRIP));
  }
  return deliverLines(target, dtype, out);
}
