import type { DType } from '../runtime/dtypes.js';

export const isFloating = (dtype: DType): boolean => dtype.includes('float');
export const isComplex = (dtype: DType): boolean => dtype.startsWith('complex');
export const isIntegral = (dtype: DType): boolean => dtype.includes('int') || dtype === 'bool';
