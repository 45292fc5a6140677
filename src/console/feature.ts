import type { Feature } from '../feature.ts';

export const consoleFeature: Feature = {};
