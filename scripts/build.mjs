// Builds what is out of date: Prisma's client, then dist/, which holds the modules and the bundled command. Standard output is left to the command that follows.
import { spawnSync } from 'node:child_process';
import { constants, existsSync, openSync, readdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

const MACOS_EXCLUSIVE_LOCK = 0x20;

const statOf = (path) => statSync(path, { throwIfNoEntry: false });
const filesIn = (path) => (statOf(path)?.isDirectory() ? readdirSync(path, { recursive: true }) : []);
const modifiedAt = (path) => statOf(path)?.mtimeMs ?? 0;
/** Folders count too, because deleting a file changes its folder. */
const newest = (path) => Math.max(modifiedAt(path), ...filesIn(path).map((file) => modifiedAt(join(path, file))));

function run(program, args, env) {
  const { status, error } = spawnSync(program, args, { stdio: ['ignore', 2, 2], env: { ...process.env, ...env } });
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
}

function runTool(name, args, env) {
  const tool = join('node_modules/.bin', name);
  // A global install from a git URL gets here without the development dependencies.
  if (!existsSync(tool)) {
    run('npm', ['ci', '--include=dev', '--ignore-scripts', '--global=false', '--location=project', '--prefix=.']);
  }
  run(tool, args, env);
}

/** Waits for any other build. The kernel keeps the lock until this process ends, however it ends. */
function lock() {
  if (process.platform === 'darwin') openSync('.', constants.O_RDONLY | MACOS_EXCLUSIVE_LOCK);
  else spawnSync('flock', ['3'], { stdio: ['ignore', 2, 2, openSync('.', 'r')] });
}

/** Streams of two makes cannot be piped together, so all who handle a response body get the same. */
const lighterWebStreams = {
  name: 'lighter-web-streams',
  transform: {
    filter: {
      id: /(@ai-sdk|@modelcontextprotocol\/client|eventsource-parser)\/.*\.m?js$|src\/net\/response\.ts$/,
      code: 'Stream',
    },
    handler: (code) =>
      `import { ReadableStream, TextDecoderStream, TransformStream } from ${JSON.stringify(resolve('src/net/web-streams.ts'))};${code}`,
  },
};

// Finding and loading each module by itself would be a third of every start, which people wait for after a crash.
const BUNDLE = {
  input: { errand: 'bin/errand.ts', 'thread-entry': 'src/documents/thread-entry.ts' },
  platform: 'node',
  // These find their own files at run time, or are optional native add-ons.
  external: [/^pdfjs-dist/, 'pg-native', 'msgpackr-extract', 'zlib-sync', 'bufferutil', 'utf-8-validate'],
  plugins: [lighterWebStreams],
  logLevel: 'silent',
  output: { dir: 'dist/bundle', keepNames: true, comments: { legal: true, jsdoc: false, annotation: false } },
};

const STEPS = [
  {
    stamp: 'src/store/generated/.built',
    sources: ['prisma/schema', 'package-lock.json'],
    // Generating needs no engine, but Prisma downloads one unless this names an existing file.
    build: () =>
      runTool('prisma', ['generate'], { PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: '1' }),
  },
  {
    stamp: 'dist/.built',
    sources: [
      'bin',
      'src',
      'adapters',
      'workers',
      'examples',
      'tsconfig.json',
      'package-lock.json',
      'scripts/build.mjs',
    ],
    async build() {
      runTool('tsc', ['--noCheck']);
      const stale = filesIn('dist').filter((file) => !existsSync(file.replace(/\.js$/, '.ts')));
      for (const file of stale) rmSync(join('dist', file), { recursive: true, force: true });
      await (await import('rolldown')).build(BUNDLE);
    },
  },
];

const isOutOfDate = ({ stamp, sources }) => sources.some((source) => newest(source) > modifiedAt(stamp));

if (STEPS.some(isOutOfDate)) {
  lock();
  for (const step of STEPS) {
    if (!isOutOfDate(step)) continue;
    // The stamp bears the time of the start, so that a file saved during the build is built next time.
    const startedAt = (Date.now() + 1) / 1000;
    await step.build();
    writeFileSync(step.stamp, '');
    utimesSync(step.stamp, startedAt, startedAt);
  }
}
