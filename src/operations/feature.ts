import type { Feature } from '../feature.ts';

export const operationsFeature: Feature = {};
