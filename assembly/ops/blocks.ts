// For operations that take their operands from the loop, but walk them in blocks of their own, larger than a stage.
import { hasAxis, Shape } from '../tensor/shape';
import { STAGE_BYTES, workArea } from '../threads/area';
import { loop, Operand } from './loop';
import { stageIn, stageOut } from './staging';

/** Begins a loop over the axes not in `mask`, which has those that the operation walks itself. It allocates nothing. */
export function beginAcross(shape: Shape, mask: u32): void {
  const across = changetype<Shape>(workArea());
  across.rank = shape.rank;
  for (let at = 0; at < shape.rank; at++) across.setDim(at, hasAxis(mask, at) ? 1 : shape.dim(at));
  loop.begin(across);
}

/** The operand's address at the `index`th position of the loop's axes from `axis` outwards. */
export function addressAt(operand: Operand, axis: i32, index: u32): usize {
  let address = operand.data;
  for (; index && axis < loop.rank - 1; index /= loop.dim(axis++)) {
    address += (index % loop.dim(axis)) * operand.step(axis);
  }
  return index ? address + index * operand.step(axis) : address;
}

/** Whether a kernel can use `count` elements, `step` bytes apart, where they lie. */
export function isUsable(operand: Operand, step: isize, count: u32): bool {
  return !operand.conversion.steps && (step == operand.size || count == 1);
}

/** How many elements of the operand a stage holds. */
export function stageCapacity(operand: Operand): i32 {
  return STAGE_BYTES / max(operand.size, operand.computeSize);
}

/** `stageIn` for any number of rows, each of which fits a stage. */
export function stageBlockIn(
  stage: usize,
  operand: Operand,
  source: usize,
  rowStep: isize,
  colStep: isize,
  rows: i32,
  cols: i32,
): void {
  const most = operand.conversion.steps ? stageCapacity(operand) / cols : rows;
  for (; rows > 0; rows -= most, source += most * rowStep, stage += most * cols * operand.computeSize) {
    stageIn(stage, operand, source, rowStep, colStep, min(rows, most), cols);
  }
}

/** `stageOut` for any number of rows, each of which fits a stage. */
export function stageBlockOut(stage: usize, operand: Operand, target: usize, rows: i32, cols: i32): void {
  const most = operand.conversion.steps ? stageCapacity(operand) / cols : rows;
  for (; rows > 0; rows -= most, target += most * operand.rowStep, stage += most * cols * operand.computeSize) {
    stageOut(stage, operand, target, min(rows, most), cols);
  }
}
