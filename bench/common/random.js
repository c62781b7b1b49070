import { om } from './omtensor.js';

/** `count` seeded numbers from 0 up to 1. */
export function uniform(count, seed) {
  return om.scope(() => om.random([count], { dtype: 'float64', low: 0, high: 1, seed }).toArray());
}

/** The nearest odd length at or above this one. */
export const odd = (length) => Math.floor(length) | 1;

/** A seed for a run that was given none. Reports print it, so that the run can be repeated. */
export const freshSeed = () => String(1 + Math.floor(Math.random() * 9999));
