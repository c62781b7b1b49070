// `fromImage`. The picture goes through in strips of the result's rows: each is interpolated down, then across, then
// scaled. Pixels outside the linear memory arrive in bands, so nothing in between is as large as either end.
import { DType } from '../../abi/dtypes';
import { ErrorCode } from '../../abi/errors';
import { Fit, ResizeMode } from '../../abi/resize';
import { isFloating, isIntegral, sizeOf } from '../../dtype/dtype';
import { fail, readPixels } from '../../host';
import { Numbers } from '../../memory/arguments';
import { Buffer, scratch } from '../../object/buffer';
import { hold, markTemporaries, releaseSince } from '../../object/temporaries';
import { newShape, Shape } from '../../tensor/shape';
import { newTensor, newView, Tensor } from '../../tensor/tensor';
import { broadcasted, narrowed } from '../../tensor/views';
import { checkOut, deliver } from '../results';
import { interpolate } from './interpolate';
import { Filter, newFilter, newSampling, Sampling, typeForTaps } from './sampling';
import { Scaling, scalePixels } from './scale-pixels';

/** Of a band of pixels and of a strip: enough to share among threads, and little enough to stay in the cache. */
const BAND_BYTES: u64 = 512 << 10;

/** How the picture lies in the result along one axis. */
@unmanaged
class Placement {
  sampling: Sampling;
  /** The first of the resized picture's rows or columns that is kept, how many are, and where they go. */
  first: u32;
  count: u32;
  offset: u32;
}

/** Held. `scale` is NaN to stretch. */
function place(filter: Filter, inputs: u32, room: u32, scale: f64): Placement {
  const length = isNaN(scale) ? <f64>room : max(floor(scale * inputs + 0.5), 1);
  if (length > u32.MAX_VALUE) {
    fail(
      ErrorCode.INVALID_ARGUMENT,
      "the picture would be {n} long before cropping; use fit 'stretch' or 'letterbox'",
      length,
    );
  }
  const placement = changetype<Placement>(scratch(offsetof<Placement>()));
  placement.sampling = newSampling(filter, inputs, length, inputs);
  placement.count = min(<u32>length, room);
  placement.first = (<u32>length - placement.count) >> 1;
  placement.offset = (room - placement.count) >> 1;
  return placement;
}

/** Held. */
function shapeOf(rows: u32, cols: u32, channels: u32): Shape {
  const shape = newShape();
  shape.push(rows);
  shape.push(cols);
  shape.push(channels);
  return shape;
}

/** The rows of the picture, as [rows, cols, channels]. */
@unmanaged
class Picture {
  /** Describes the whole picture. Its data is 0 if that is outside the linear memory. */
  pixels: Tensor;
  band: usize;
  bandRows: u32;

  /** Held, and good until the next call: at most `bandRows` rows. */
  rows(first: u32, count: u32): Tensor {
    const rows = narrowed(this.pixels, 0, first, count);
    if (!this.pixels.data) rows.data = readPixels(this.band, <f64>first * <f64>rows.stride(0), rows.count);
    return rows;
  }
}

/** Held. */
function newPicture(address: usize, shape: Shape): Picture {
  const picture = changetype<Picture>(scratch(offsetof<Picture>()));
  shape.count();
  const pixels = hold(Tensor.allocate(3, DType.Uint8, 0));
  pixels.layOutDensely(shape);
  pixels.data = address;
  picture.pixels = pixels.settle();
  const rowBytes = <u64>pixels.stride(0);
  picture.bandRows = address ? shape.dim(0) : <u32>min(max(BAND_BYTES / rowBytes, 1), shape.dim(0));
  if (!address) picture.band = scratch(picture.bandRows * rowBytes + 8);
  return picture;
}

/** Held: `count` rows of the resized picture, still in `cols` of the original's columns. */
function resizeDown(picture: Picture, down: Sampling, first: u32, count: u32, col: u32, cols: u32, as: DType): Tensor {
  if (down.isIdentity) return narrowed(picture.rows(first, count), 1, col, cols);
  const strip = newTensor(shapeOf(count, cols, picture.pixels.dim(2)), as);
  const mark = markTemporaries();
  for (let row = down.beginOf(first), end = down.endOf(first + count - 1); row < end; releaseSince(mark)) {
    const rows = min(picture.bandRows, end - row);
    interpolate(strip, narrowed(picture.rows(row, rows), 1, col, cols), 0, down, as, first, row);
    row += rows;
  }
  return strip;
}

/** `target` is the part of the result that the picture covers. */
function draw(target: Tensor, picture: Picture, down: Placement, across: Placement, scaling: Scaling): void {
  const as = typeForTaps(down.sampling, typeForTaps(across.sampling, scaling.as));
  const channels = picture.pixels.dim(2);
  const col = across.sampling.beginOf(across.first);
  const cols = across.sampling.endOf(across.first + across.count - 1) - col;
  if (!down.sampling.isIdentity) down.sampling.weigh(down.first, down.count, as);
  if (!across.sampling.isIdentity) across.sampling.weigh(across.first, across.count, as);
  let stripRows = down.sampling.isIdentity ? picture.bandRows : down.count;
  if (!down.sampling.isIdentity || !across.sampling.isIdentity) {
    const rowBytes = <u64>max(cols, across.count) * channels * sizeOf(as);
    stripRows = min(stripRows, <u32>max(BAND_BYTES / rowBytes, 1));
  }
  const mark = markTemporaries();
  for (let row: u32 = 0; row < down.count; releaseSince(mark)) {
    const rows = min(stripRows, down.count - row);
    let strip = resizeDown(picture, down.sampling, down.first + row, rows, col, cols, as);
    if (!across.sampling.isIdentity) {
      const resized = newTensor(shapeOf(rows, across.count, channels), as);
      interpolate(resized, strip, 1, across.sampling, as, across.first, col);
      strip = resized;
    }
    scalePixels(narrowed(target, 0, row, rows), strip, scaling);
    row += rows;
  }
}

/** Blackens `target` along `axis` on both sides of the picture. */
function drawBars(target: Tensor, axis: i32, placement: Placement, scaling: Scaling): void {
  const end = placement.offset + placement.count;
  if (end == target.dim(axis)) return;
  const black = newTensor(shapeOf(1, 1, 1), DType.Uint8);
  store<u8>(black.data, 0);
  for (let side = 0; side < 2; side++) {
    const bar = side
      ? narrowed(target, axis, end, target.dim(axis) - end)
      : narrowed(target, axis, 0, placement.offset);
    if (bar.count) scalePixels(bar, broadcasted(black, bar.shape), scaling);
  }
}

/** Held: a batch of one as [rows, cols, channels]. */
function canvasOf(batch: Tensor, isPlanar: bool): Tensor {
  const canvas = newView(batch, 3);
  for (let axis = 0; axis < 3; axis++) {
    const own = 1 + (isPlanar ? (axis + 1) % 3 : axis);
    canvas.setAxis(axis, batch.dim(own), batch.stride(own));
  }
  return canvas.settle();
}

function checkPerChannel(name: string, numbers: Numbers, channels: u32): void {
  if (numbers.length == 1 || numbers.length == channels) return;
  fail(
    ErrorCode.INVALID_ARGUMENT,
    "{text} is {ints}, but the result's channel count is {n}; give one number, or one for each channel",
    name,
    numbers,
    channels,
  );
}

/** `pixels` is [height, width, channels], at `address`, or outside the linear memory if that is 0. */
export function fromImage(
  address: usize,
  pixels: Shape,
  size: Numbers,
  fit: Fit,
  scale: f64,
  means: Numbers,
  deviations: Numbers,
  isReversed: bool,
  isPlanar: bool,
  dtype: DType,
  out: Tensor | null,
): Tensor {
  if (!isFloating(dtype) && !isIntegral(dtype)) {
    fail(ErrorCode.UNSUPPORTED_DTYPE, '{dtype} is not supported; use a float or integer dtype', dtype);
  }
  const channels = min<u32>(pixels.dim(2), 3);
  checkPerChannel('mean', means, channels);
  checkPerChannel('std', deviations, channels);
  const shape = newShape();
  shape.push(1);
  if (isPlanar) shape.push(channels);
  shape.push(size.intAt(0));
  shape.push(size.intAt(1));
  if (!isPlanar) shape.push(channels);
  if (out) checkOut(out, shape, dtype);
  const result = out && (!address || out.buffer != Buffer.holding(address)) ? out : newTensor(shape, dtype);
  const canvas = canvasOf(result, isPlanar);

  const scaling = changetype<Scaling>(scratch(offsetof<Scaling>()));
  scaling.scale = scale;
  scaling.means = means;
  scaling.deviations = deviations;
  scaling.isReversed = isReversed;
  scaling.as = dtype != DType.Float32 && sizeOf(dtype) >= 4 ? DType.Float64 : DType.Float32;

  const tall = size.at(0) / pixels.dim(0);
  const wide = size.at(1) / pixels.dim(1);
  const zoom = fit == Fit.Stretch ? NaN : fit == Fit.Crop ? max(tall, wide) : min(tall, wide);
  const filter = newFilter(ResizeMode.Linear, true);
  const down = place(filter, pixels.dim(0), canvas.dim(0), zoom);
  const across = place(filter, pixels.dim(1), canvas.dim(1), zoom);
  const covered = narrowed(narrowed(canvas, 0, down.offset, down.count), 1, across.offset, across.count);
  draw(covered, newPicture(address, pixels), down, across, scaling);
  drawBars(canvas, 0, down, scaling);
  drawBars(canvas, 1, across, scaling);
  return deliver(result, out);
}
