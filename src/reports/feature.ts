import type { Feature } from '../feature.ts';

export const reportsFeature: Feature = {};
