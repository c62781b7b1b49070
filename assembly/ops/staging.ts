// Brings a tile of any layout and dtype to kernels as dense rows of their own dtype, and takes results back, through
// scratch that stays in the cache. A staged tile holds at most STAGE_BYTES in either dtype.
import { copyTile } from '../kernels/copy';
import { conversionArea, gatherArea } from '../threads/area';
import { Operand } from './loop';

export const CACHE_LINE_BYTES = 64;

/** Whether a source that is dense down its columns has them so spaced that they compete for a few cache sets. */
export function isAliased(rowStep: isize, colStep: isize, rows: u32, size: i32): bool {
  return colStep != 0 && colStep % 1024 == 0 && rowStep == size && rows >= <u32>(CACHE_LINE_BYTES / size);
}

/** `copyTile` for such a source. Each column is read once and whole into `via`, with `gap` bytes after it. */
export function transposeVia(
  via: usize,
  gap: i32,
  to: usize,
  toRow: isize,
  toCol: isize,
  from: usize,
  fromCol: isize,
  rows: i32,
  cols: i32,
  size: i32,
): void {
  const step = rows * size + gap;
  copyTile(via, step, size, from, fromCol, size, cols, rows, size);
  copyTile(to, toRow, toCol, via, size, step, rows, cols, size);
}

function gatherTile(to: usize, from: usize, rowStep: isize, colStep: isize, rows: i32, cols: i32, size: i32): void {
  if (isAliased(rowStep, colStep, rows, size))
    transposeVia(conversionArea(0), 0, to, cols * size, size, from, colStep, rows, cols, size);
  else copyTile(to, cols * size, size, from, rowStep, colStep, rows, cols, size);
}

/** Fills `stage` with `rows` by `cols` elements, in the kernel's dtype and with no gaps. */
export function stageIn(
  stage: usize,
  operand: Operand,
  source: usize,
  rowStep: isize,
  colStep: isize,
  rows: i32,
  cols: i32,
): void {
  const size = operand.size;
  const conversion = operand.conversion;
  if (!conversion.steps) {
    gatherTile(stage, source, rowStep, colStep, rows, cols, size);
  } else if (colStep == size && (rows == 1 || rowStep == cols * size)) {
    conversion.run(stage, source, rows * cols);
  } else if (colStep == size && cols >= 64) {
    for (; rows; rows--, source += rowStep, stage += cols * operand.computeSize) conversion.run(stage, source, cols);
  } else {
    gatherTile(gatherArea(), source, rowStep, colStep, rows, cols, size);
    conversion.run(stage, gatherArea(), rows * cols);
  }
}

/** The reverse of `stageIn`, along the loop's own axes. */
export function stageOut(stage: usize, operand: Operand, target: usize, rows: i32, cols: i32): void {
  const size = operand.size;
  const conversion = operand.conversion;
  if (conversion.steps) {
    if (operand.colStep == size && (rows == 1 || operand.rowStep == cols * size)) {
      conversion.run(target, stage, rows * cols);
      return;
    }
    conversion.run(gatherArea(), stage, rows * cols);
    stage = gatherArea();
  }
  copyTile(target, operand.rowStep, operand.colStep, stage, cols * size, size, rows, cols, size);
}
