// Cuts softmax into blocks that stay in the cache. A line too long for one is cut into segments, each weighed against
// its own peak and then rescaled. The cuts depend on the shape alone.
import { DType } from '../../abi/dtypes';
import { requireReal } from '../../dtype/dtype';
import { floatTypeOf } from '../../dtype/promotion';
import { copyBytes } from '../../kernels/bytes';
import { copyTile } from '../../kernels/copy';
import { Block, conclude, joinSegments, softmaxBlock, weigh } from '../../kernels/lines/softmax';
import { partsOf } from '../../memory/parts';
import { scratch } from '../../object/buffer';
import { resolveAxis } from '../../tensor/shape';
import { Tensor } from '../../tensor/tensor';
import { WORK_BYTES, workArea } from '../../threads/area';
import { inParallel, Task } from '../../threads/pool';
import { connectLines, deliverLines, LINE_SETTINGS, lines, measureLines, targetOfLines } from './lines';

const BLOCK_BYTES: u32 = 16384;
/** A block of columns is at least this wide, for the sake of the cache lines, and at most this tall. */
const STRIP_BYTES: u32 = 256;
const SEGMENT_ROWS: u32 = 512;
/** Rows of fewer elements waste too much of each vector. */
const SHORT_ROW: u32 = 24;
const MAX_TURNED: u32 = 256;
const ELEMENT_COST: u64 = 12;

// The work area holds the Block, its peaks, its totals and its spare room.
const PEAKS: usize = 64;
const TOTALS: usize = PEAKS + BLOCK_BYTES + 192;
const SPARE: usize = TOTALS + BLOCK_BYTES + 192;

enum Phase {
  Whole,
  Weigh,
  Conclude,
}

/** A block spans `group` of the outer axis, `segment` of the length and `strip` of the inner axis. */
@unmanaged
class Cuts {
  group: u32;
  segment: u32;
  strip: u32;
  isLog: bool;
  phase: Phase;
  /** As [outer, segments, inner]. */
  peaks: usize;
  totals: usize;

  @inline get segments(): u32 {
    return partsOf(lines.length, this.segment);
  }

  @inline get strips(): u32 {
    return partsOf(lines.inner, this.strip);
  }
}

const cuts = changetype<Cuts>(LINE_SETTINGS);

/** The length, in whole vectors, that cuts `length` evenly into parts of at most `limit`. */
function evenPart(length: u32, limit: u32): u32 {
  return length <= limit ? length : (partsOf(length, partsOf(length, limit)) + 15) & ~15;
}

function blockOfThread(): Block {
  assert(SPARE + SEGMENT_ROWS * STRIP_BYTES + 16 <= <usize>WORK_BYTES);
  const block = changetype<Block>(workArea());
  block.isLog = cuts.isLog;
  block.peaks = workArea() + PEAKS;
  block.totals = workArea() + TOTALS;
  block.spare = workArea() + SPARE;
  return block;
}

/** Transposes each group, so that its outer axis runs along the vectors. */
function turnedBlocks<T>(): Task {
  return (begin: u32, end: u32): void => {
    const size = <i32>sizeof<T>();
    const span = <i32>(lines.length * lines.inner);
    const block = blockOfThread();
    const turned = block.spare + BLOCK_BYTES + 192;
    block.source = block.target = turned;
    block.byRows = false;
    block.rows = lines.length;
    for (let item = begin; item < end; item++) {
      const outer = item * cuts.group;
      const count = <i32>min(lines.outer - outer, cuts.group);
      const at = outer * span * size;
      block.cols = lines.inner * count;
      block.rowStep = block.cols * size;
      copyTile(turned, count * size, size, lines.source + at, size, span * size, span, count, size);
      softmaxBlock<T>(block);
      copyTile(lines.target + at, span * size, size, turned, size, count * size, count, span, size);
    }
  };
}

function straightBlocks<T>(): Task {
  return (begin: u32, end: u32): void => {
    const block = blockOfThread();
    const inner = lines.inner;
    const strips = cuts.strips;
    const segments = cuts.segments;
    block.byRows = inner == 1;
    block.rowStep = (inner == 1 ? lines.length : inner) * sizeof<T>();
    for (let item = begin; item < end; item++) {
      const piece = item / strips;
      const col = (item - piece * strips) * cuts.strip;
      const outer = (piece / segments) * cuts.group;
      const start = (piece % segments) * cuts.segment;
      const length = min(lines.length - start, cuts.segment);
      const at = ((outer * lines.length + start) * inner + col) * sizeof<T>();
      block.source = lines.source + at;
      block.target = lines.target + at;
      block.rows = inner == 1 ? min(lines.outer - outer, cuts.group) : length;
      block.cols = inner == 1 ? length : min(inner - col, cuts.strip);
      const kept = (piece * inner + col) * sizeof<T>();
      if (cuts.phase == Phase.Whole) {
        softmaxBlock<T>(block);
      } else if (cuts.phase == Phase.Weigh) {
        weigh<T>(block);
        copyBytes(cuts.peaks + kept, block.peaks, block.lineCount * sizeof<T>());
        copyBytes(cuts.totals + kept, block.totals, block.lineCount * sizeof<T>());
      } else {
        block.peaks = cuts.peaks + kept;
        block.totals = cuts.totals + kept;
        conclude<T>(block);
      }
    }
  };
}

function joinLines<T>(): Task {
  return (begin: u32, end: u32): void => {
    const inner = lines.inner;
    const segments = cuts.segments;
    for (let line = begin; line < end; line++) {
      const at = ((line / inner) * segments * inner + (line % inner)) * sizeof<T>();
      joinSegments<T>(cuts.peaks + at, cuts.totals + at, inner * sizeof<T>(), segments, cuts.isLog);
    }
  };
}

/** Sets `cuts`, and says whether the blocks are to be transposed. */
function planCuts(size: u32): bool {
  const room = BLOCK_BYTES / size;
  const length = lines.length;
  const inner = lines.inner;
  const span = length * inner;
  const isTurned = lines.outer >= 16 && (inner == 1 ? length : inner) < SHORT_ROW && span * size <= 4 * MAX_TURNED;
  cuts.segment = evenPart(length, inner == 1 ? room : SEGMENT_ROWS);
  cuts.strip = evenPart(inner, max(STRIP_BYTES / size, (room / cuts.segment) & ~15));
  cuts.group = isTurned ? (room / span) & ~15 : inner == 1 ? max<u32>(room / length, 1) : 1;
  return isTurned;
}

function softmaxLines<T>(source: Tensor, target: Tensor, isLog: bool): void {
  const isTurned = planCuts(sizeof<T>());
  const segments = cuts.segments;
  if (segments > 1) {
    const bytes = lines.outer * segments * lines.inner * sizeof<T>();
    cuts.peaks = scratch(2 * <u64>bytes);
    cuts.totals = cuts.peaks + bytes;
  }
  connectLines(source, target);
  cuts.isLog = isLog;
  cuts.phase = segments > 1 ? Phase.Weigh : Phase.Whole;
  const blocks = partsOf(lines.outer, cuts.group) * segments * cuts.strips;
  const cost = ELEMENT_COST * sizeof<T>() * (source.count / blocks);
  inParallel(isTurned ? turnedBlocks<T>() : straightBlocks<T>(), blocks, cost);
  if (segments == 1) return;
  inParallel(joinLines<T>(), lines.outer * lines.inner, 1000 * <u64>segments);
  cuts.phase = Phase.Conclude;
  // Costed high, so that each thread finishes the blocks that are in its own cache.
  inParallel(straightBlocks<T>(), blocks, cost);
}

export function softmax(source: Tensor, axis: f64, isLog: bool, out: Tensor | null): Tensor {
  requireReal(source.dtype);
  const along = resolveAxis(axis, source.rank);
  const dtype = floatTypeOf(source.dtype);
  const target = targetOfLines(source, dtype, out);
  if (source.count) {
    measureLines(source, along);
    if (dtype == DType.Float64) softmaxLines<f64>(source, target, isLog);
    else softmaxLines<f32>(source, target, isLog);
  }
  return deliverLines(target, dtype, out);
}
