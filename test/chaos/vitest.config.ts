import { resolve } from 'node:path';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/chaos/*.chaos.ts'],
    globalSetup: 'test/support/global-setup.ts',
    // A safeguard is taken out of its own module, which the bundle does not keep apart.
    env: process.env.CHAOS_WITHOUT ? { ERRAND_BIN: resolve('dist/bin/errand.js') } : {},
    testTimeout: 3_600_000,
    hookTimeout: 60_000,
  },
});
