// Questions about all of a tensor's elements, answered without a temporary of its size.
import { DType } from '../../abi/dtypes';
import { isComplex, Kind, kindOf, requireNumeric } from '../../dtype/dtype';
import { Kernel } from '../../kernels/map';
import { anyDistantComplex, anyDistantFloats, anyDistantIntegers, Tolerance } from '../../kernels/maths/closeness';
import { JOB_RECORD } from '../../memory/map';
import { finish } from '../../object/temporaries';
import { Tensor } from '../../tensor/tensor';
import { elementwise } from '../elementwise';

type Test = (a: usize, b: usize, count: i32, tolerance: Tolerance) => bool;

@unmanaged
class Search extends Tolerance {
  test: Test;
  hasFound: bool;
}

const search = changetype<Search>(JOB_RECORD);

function searchFor(test: Test): Kernel {
  search.test = test;
  search.hasFound = false;
  return (_out: usize, a: usize, b: usize, _c: usize, count: i32): void => {
    const test = search.test;
    if (!search.hasFound && test(a, b, count, search)) search.hasFound = true;
  };
}

function anyFalse(bools: usize, _b: usize, count: i32, _tolerance: Tolerance): bool {
  for (; count >= 16; count -= 16, bools += 16) if (!i8x16.all_true(v128.load(bools))) return true;
  return (i8x16.bitmask(i8x16.eq(v128.load(bools), i8x16.splat(0))) & ((1 << count) - 1)) != 0;
}

export function hasZero(tensor: Tensor): bool {
  elementwise(searchFor(anyFalse)).input(tensor, DType.Bool).inspect();
  return search.hasFound;
}

function integerTest<A>(b: DType): Test {
  if (b == DType.Uint64)
    return (a: usize, b: usize, n: i32, t: Tolerance): bool => anyDistantIntegers<A, u64>(a, b, n, t);
  return (a: usize, b: usize, n: i32, t: Tolerance): bool => anyDistantIntegers<A, i64>(a, b, n, t);
}

export function areClose(a: Tensor, b: Tensor, rtol: f64, atol: f64, equalNan: bool): bool {
  requireNumeric(a.dtype);
  requireNumeric(b.dtype);
  search.rtol = rtol;
  search.atol = atol;
  search.equalNan = equalNan;
  let aAs = DType.Float64;
  let bAs = DType.Float64;
  let test: Test = anyDistantFloats;
  if (isComplex(a.dtype) || isComplex(b.dtype)) {
    aAs = bAs = DType.Complex128;
    test = anyDistantComplex;
  } else if (kindOf(a.dtype) < Kind.Float && kindOf(b.dtype) < Kind.Float && max(a.itemSize, b.itemSize) == 8) {
    aAs = a.dtype == DType.Uint64 ? DType.Uint64 : DType.Int64;
    bAs = b.dtype == DType.Uint64 ? DType.Uint64 : DType.Int64;
    test = aAs == DType.Uint64 ? integerTest<u64>(bAs) : integerTest<i64>(bAs);
  }
  elementwise(searchFor(test), 2).input(a, aAs).input(b, bAs).inspect();
  finish();
  return !search.hasFound;
}
