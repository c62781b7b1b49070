// The last step of `fromImage`: picks the channels, scales each, and writes them in the result's layout and dtype.
import { DType } from '../../abi/dtypes';
import { isIntegral } from '../../dtype/dtype';
import { roundAll } from '../../kernels/resize/filter';
import { Lanes, scaleAll, scaleColour, scaleGrey } from '../../kernels/resize/pixels';
import { Numbers } from '../../memory/arguments';
import { JOB_RECORD } from '../../memory/map';
import { Tensor } from '../../tensor/tensor';
import { stageArea } from '../../threads/area';
import { beginAcross, stageCapacity } from '../blocks';
import { loop, Tile, TileVisitor } from '../loop';
import { stageIn, stageOut } from '../staging';

/** Each result is `pixel * gain + bias`, with a gain and a bias for each of its channels. */
@unmanaged
export class Scaling {
  scale: f64;
  /** Each has one number, or one for each channel. */
  means: Numbers;
  deviations: Numbers;
  isReversed: bool;
  /** The float dtype to compute in. */
  as: DType;

  gainOf(channel: i32): f64 {
    return this.scale / this.deviations.at(channel % this.deviations.length);
  }

  biasOf(channel: i32): f64 {
    return (0 - this.means.at(channel % this.means.length)) / this.deviations.at(channel % this.deviations.length);
  }
}

@unmanaged
class Job {
  scaling: Scaling;
  channels: i32;
  sourceChannelStep: isize;
  targetChannelStep: isize;
  rounds: bool;

  @inline lanes(part: i32): Lanes {
    return changetype<Lanes>(changetype<usize>(this) + 64 + part * offsetof<Lanes>());
  }

  @inline sourceChannel(channel: i32): i32 {
    return this.scaling.isReversed ? this.channels - 1 - channel : channel;
  }
}

const job = changetype<Job>(JOB_RECORD);

function scaleStaged<T>(target: usize, source: usize, rows: i32, cols: i32): void {
  const from = loop.operand(1);
  for (let channel = 0; channel < job.channels; channel++, target += job.targetChannelStep) {
    const values = source + job.sourceChannel(channel) * job.sourceChannelStep;
    stageIn(stageArea(0), from, values, from.rowStep, from.colStep, rows, cols);
    scaleAll<T>(stageArea(0), rows * cols, <T>job.scaling.gainOf(channel), <T>job.scaling.biasOf(channel));
    if (job.rounds) roundAll<T>(stageArea(0), rows * cols);
    stageOut(stageArea(0), loop.operand(0), target, rows, cols);
  }
}

function stagedVisitor<T>(): TileVisitor {
  return (tile: Tile): void => scaleStaged<T>(tile.data(0), tile.data(1), tile.rows, tile.cols);
}

/** Bytes to float32 in one pass. */
function scaleBytes(tile: Tile): void {
  const to = loop.operand(0);
  const from = loop.operand(1);
  const groups = tile.cols >> 2;
  const partStep = to.colStep == 4 ? job.targetChannelStep : 16;
  for (let row = 0; row < tile.rows; row++) {
    const target = tile.data(0) + row * to.rowStep;
    const source = tile.data(1) + row * from.rowStep;
    if (job.channels == 1) scaleGrey(target, source, groups, job.lanes(0));
    else scaleColour(target, 4 * to.colStep, partStep, source, 4 * from.colStep, groups, job.lanes(0));
  }
  const done = groups << 2;
  if (done == tile.cols) return;
  scaleStaged<f32>(tile.data(0) + done * to.colStep, tile.data(1) + done * from.colStep, tile.rows, tile.cols - done);
}

function planLanes(isPlanar: bool, pixelBytes: i32): void {
  for (let at = 0; at < 4 * job.channels; at++) {
    const channel = isPlanar ? at >> 2 : at % job.channels;
    const pixel = isPlanar ? at & 3 : at / job.channels;
    const byte = pixel * pixelBytes + job.sourceChannel(channel);
    job.lanes(at >> 2).set(at & 3, byte, <f32>job.scaling.gainOf(channel), <f32>job.scaling.biasOf(channel));
  }
}

/** Both are [rows, cols, channels] and have elements. The source may have an alpha channel besides. */
export function scalePixels(target: Tensor, source: Tensor, scaling: Scaling): void {
  beginAcross(target.shape, 1 << 2);
  loop.addOutput(target, scaling.as);
  loop.addInput(source, scaling.as);
  loop.arrange(0);
  const from = loop.operand(1);
  loop.fitTiles(stageCapacity(from));
  job.scaling = scaling;
  job.channels = target.dim(2);
  job.sourceChannelStep = source.step(2);
  job.targetChannelStep = target.step(2);
  job.rounds = isIntegral(target.dtype);
  const isPlanar = loop.operand(0).colStep == 4;
  const isInterleaved = loop.operand(0).colStep == 4 * job.channels && job.targetChannelStep == 4;
  const hasRuns = from.colStep == <isize>source.dim(2) && (isPlanar || isInterleaved);
  if (source.dtype == DType.Uint8 && target.dtype == DType.Float32 && hasRuns) {
    planLanes(isPlanar, source.dim(2));
    loop.run(scaleBytes, 10 * job.channels);
  } else {
    loop.run(scaling.as == DType.Float32 ? stagedVisitor<f32>() : stagedVisitor<f64>(), 40 * job.channels);
  }
}
