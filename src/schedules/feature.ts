import type { Feature } from '../feature.ts';

export const schedulesFeature: Feature = {};
