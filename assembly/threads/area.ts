// Each thread has a scratch area of its own:
//
//   ┌──────┬─────────────────────┬──────────┬──────────────────┬──────┐
//   │ tile │ 4 staged operands   │ gathered │ 2 for conversion │ work │
//   └──────┴─────────────────────┴──────────┴──────────────────┴──────┘
import { THREAD_AREA_BYTES, THREAD_AREAS } from '../memory/map';

/** Small enough that the staged operands of a tile stay in the level 1 cache. */
export const STAGE_BYTES = 8192;
/** The gap takes whole-vector writes past a stage's end, and keeps the stages out of each other's cache sets. */
const STAGE_SPACING: usize = STAGE_BYTES + 320;
const STAGES: usize = 512;
const WORK: usize = 65536;
export const WORK_BYTES = <i32>(THREAD_AREA_BYTES - WORK);

// Globals belong to an instance, and each thread has its own.
let area: usize = THREAD_AREAS;

export function becomeThread(index: i32): void {
  area = THREAD_AREAS + <usize>index * THREAD_AREA_BYTES;
}

/** 0 for the caller's thread. */
export function threadIndex(): i32 {
  return <i32>((area - THREAD_AREAS) / THREAD_AREA_BYTES);
}

export function tileArea(): usize {
  return area;
}

export function stageArea(operand: i32): usize {
  return area + STAGES + <usize>operand * STAGE_SPACING;
}

export function gatherArea(): usize {
  return stageArea(4);
}

export function conversionArea(step: i32): usize {
  return stageArea(5 + (step & 1));
}

/** WORK_BYTES that the iterator leaves to the running operation. */
export function workArea(): usize {
  return area + WORK;
}
