import type { Feature } from '../feature.ts';

export const mcpFeature: Feature = {};
