// The one place where strides meet data: every other kernel sees dense runs. Steps are in bytes.
import { copyBytes, fillBytes, repeatElement } from './bytes';
import { joinChannels, splitChannels } from './planes';
import { packShortRows, reverse, transposeStrip } from './transpose';

function copyRun<T>(target: usize, targetStep: isize, source: usize, sourceStep: isize, count: i32): void {
  for (; count >= 4; count -= 4, target += 4 * targetStep, source += 4 * sourceStep) {
    store<T>(target, load<T>(source));
    store<T>(target + targetStep, load<T>(source + sourceStep));
    store<T>(target + 2 * targetStep, load<T>(source + 2 * sourceStep));
    store<T>(target + 3 * targetStep, load<T>(source + 3 * sourceStep));
  }
  for (; count; count--, target += targetStep, source += sourceStep) store<T>(target, load<T>(source));
}

function copyOneByOne<T>(
  to: usize,
  toRow: isize,
  toCol: isize,
  from: usize,
  fromRow: isize,
  fromCol: isize,
  rows: i32,
  cols: i32,
): void {
  if (cols < 8 && rows > cols) {
    for (; cols; cols--, to += toCol, from += fromCol) copyRun<T>(to, toRow, from, fromRow, rows);
  } else {
    for (; rows; rows--, to += toRow, from += fromRow) copyRun<T>(to, toCol, from, fromCol, cols);
  }
}

/** Into dense rows. Vectors cover the top left of the tile where they can, and single elements the rest. */
function packRows<T>(to: usize, toRow: isize, from: usize, fromRow: isize, fromCol: isize, rows: i32, cols: i32): void {
  const size = <i32>sizeof<T>();
  const lanes = 16 / size;
  const channels = fromCol & (size - 1) ? 0 : <i32>fromCol >> alignof<T>();
  let doneRows = 0;
  let doneCols = 0;
  if (fromRow == size && (cols == 2 || cols == 3) && toRow == cols * size) {
    doneRows = rows & (-2 * lanes);
    doneCols = cols;
    joinChannels<T>(to, from, fromCol, cols, doneRows * size);
  } else if (channels >= 2 && channels <= 4 && cols >= 2 * lanes) {
    doneRows = rows;
    doneCols = cols & (-2 * lanes);
    const bytes = doneCols * size;
    if (fromRow == size && rows <= channels) {
      splitChannels<T>(to, toRow, from, channels, rows, bytes);
    } else if (fromRow == -size && rows <= channels) {
      splitChannels<T>(to + (rows - 1) * toRow, -toRow, from + (rows - 1) * fromRow, channels, rows, bytes);
    } else {
      for (let row = 0; row < rows; row++)
        splitChannels<T>(to + row * toRow, 0, from + row * fromRow, channels, 1, bytes);
    }
  } else if (fromRow == size && rows >= lanes && cols >= 4) {
    doneRows = rows & -lanes;
    doneCols = cols & -4;
    for (let row = 0; row < doneRows; row += lanes) {
      transposeStrip<T>(to + row * toRow, toRow, from + row * size, fromCol, doneCols);
    }
  } else if (channels == -1 && cols > lanes) {
    doneRows = rows;
    doneCols = cols & -lanes;
    for (let row = 0; row < rows; row++) reverse(to + row * toRow, from + row * fromRow, size, cols / lanes);
  } else if (
    cols <= lanes &&
    toRow == cols * size &&
    rows >= 32 &&
    <u64>abs(fromCol) * (cols - 1) <= <u64>(16 - size)
  ) {
    doneRows = packShortRows(to, from, fromRow, fromCol, rows, cols, size);
    doneCols = cols;
  }
  if (doneCols < cols) {
    const rest = cols - doneCols;
    copyOneByOne<T>(to + doneCols * size, toRow, size, from + doneCols * fromCol, fromRow, fromCol, doneRows, rest);
  }
  copyOneByOne<T>(
    to + doneRows * toRow,
    toRow,
    size,
    from + doneRows * fromRow,
    fromRow,
    fromCol,
    rows - doneRows,
    cols,
  );
}

function copyTileOf<T>(
  to: usize,
  toRow: isize,
  toCol: isize,
  from: usize,
  fromRow: isize,
  fromCol: isize,
  rows: i32,
  cols: i32,
): void {
  if (toCol == <isize>sizeof<T>()) packRows<T>(to, toRow, from, fromRow, fromCol, rows, cols);
  else if (toRow == <isize>sizeof<T>()) packRows<T>(to, toCol, from, fromCol, fromRow, cols, rows);
  else copyOneByOne<T>(to, toRow, toCol, from, fromRow, fromCol, rows, cols);
}

/** Copies `rows` by `cols` elements of `size` bytes between any two layouts that do not overlap. */
export function copyTile(
  to: usize,
  toRow: isize,
  toCol: isize,
  from: usize,
  fromRow: isize,
  fromCol: isize,
  rows: i32,
  cols: i32,
  size: i32,
): void {
  const rowBytes = cols * size;
  const areRowsDense = toCol == size && fromCol == size;
  if (areRowsDense && (rows == 1 || (toRow == rowBytes && fromRow == rowBytes))) {
    copyBytes(to, from, rows * rowBytes);
  } else if (areRowsDense && rowBytes >= 16) {
    for (; rows; rows--, to += toRow, from += fromRow) copyBytes(to, from, rowBytes);
  } else if (areRowsDense && cols > 1 && !(rowBytes & (rowBytes - 1))) {
    copyTile(to, 0, toRow, from, 0, fromRow, 1, rows, rowBytes);
  } else if (toCol == size && fromCol == 0 && (rowBytes > 16 || rows == 1)) {
    for (; rows; rows--, to += toRow, from += fromRow) fillBytes(to, repeatElement(from, size), rowBytes);
  } else if (size == 4) {
    copyTileOf<u32>(to, toRow, toCol, from, fromRow, fromCol, rows, cols);
  } else if (size == 1) {
    copyTileOf<u8>(to, toRow, toCol, from, fromRow, fromCol, rows, cols);
  } else if (size == 2) {
    copyTileOf<u16>(to, toRow, toCol, from, fromRow, fromCol, rows, cols);
  } else if (size == 8) {
    copyTileOf<u64>(to, toRow, toCol, from, fromRow, fromCol, rows, cols);
  } else {
    copyOneByOne<v128>(to, toRow, toCol, from, fromRow, fromCol, rows, cols);
  }
}
