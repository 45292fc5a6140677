// Runs the built command as a user would: in a folder of its own, with only the variables that a test gives.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { vi } from 'vitest';

export const BIN = process.env.ERRAND_BIN ?? resolve('dist/bundle/errand.js');

export const until = (check, timeout = 60_000) => vi.waitFor(check, { timeout, interval: 20 });

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'errand-test-'));
  // The private cluster runs as another user when the tests run as root.
  chmodSync(folder, 0o755);
  return folder;
}

export function spawnErrand(args, { cwd, env }) {
  const child = spawn(process.execPath, [BIN, ...args], { cwd, env: { PATH: process.env.PATH, HOME: cwd, ...env } });
  const errand = {
    pid: child.pid,
    stdout: '',
    /** Standard output and standard error together. */
    output: '',
    stdin: child.stdin.on('error', () => {}),
    exited: once(child, 'close').then(([code]) => code),
    hasExited: () => child.exitCode !== null || child.signalCode !== null,
    signal: (name) => child.kill(name),
    end(name = 'SIGTERM') {
      child.kill(name);
      return errand.exited;
    },
  };
  child.stdout.on('data', (data) => (errand.stdout += data));
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (data) => {
      errand.output += data;
      if (process.env.SHOW_OUTPUT) process.stderr.write(data);
    });
  }
  return errand;
}

/** Runs a command to its end. */
export async function runErrand(args, options, input = '') {
  const errand = spawnErrand(args, options);
  errand.stdin.end(input);
  return { code: await errand.exited, stdout: errand.stdout, output: errand.output };
}

export async function startErrand(args, options) {
  const errand = spawnErrand(['start', ...args], options);
  await vi.waitUntil(() => errand.stdout.includes('Errand is running') || errand.hasExited(), {
    timeout: 50_000,
    interval: 20,
  });
  if (errand.hasExited()) throw new Error(`Errand did not start:\n${errand.output}`);
  return errand;
}
