// npm run bench -- NAME runs the files whose path holds NAME: peers, soak, knowledge, waits, or one of the files in waits/.
// BENCH_SCALE=0.1 shrinks every size, for a quick look. CPU and memory are read from /proc, so this needs Linux.
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/bench/**/*.bench.ts'],
    globalSetup: 'test/support/global-setup.ts',
    // Built code runs as users run it, without Vitest's rewriting.
    server: { deps: { external: [/\/dist\//] } },
    fileParallelism: false,
    disableConsoleIntercept: true,
    reporters: 'dot',
    testTimeout: 3_600_000,
    hookTimeout: 60_000,
  },
});
