// Brings a tile of any layout and dtype to kernels as dense rows of their own dtype, and takes results back, through
// scratch that stays in the cache. A staged tile holds at most STAGE_BYTES in either dtype.
import { copyTile } from '../kernels/copy';
import { gatherArea } from '../threads/area';
import { Operand } from './loop';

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
    copyTile(stage, cols * size, size, source, rowStep, colStep, rows, cols, size);
  } else if (colStep == size && (rows == 1 || rowStep == cols * size)) {
    conversion.run(stage, source, rows * cols);
  } else if (colStep == size && cols >= 64) {
    for (; rows; rows--, source += rowStep, stage += cols * operand.computeSize) conversion.run(stage, source, cols);
  } else {
    copyTile(gatherArea(), cols * size, size, source, rowStep, colStep, rows, cols, size);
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
