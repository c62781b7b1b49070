import { ones, scope } from 'omtensor';

postMessage(scope(() => ones([1000, 2000]).add(1).sum().item()));
