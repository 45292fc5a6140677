import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { findOrInstall, isFinished, pathFolders, prefixOf } from '../../src/store/cluster/install.ts';
import { freePort } from '../../src/store/cluster/port.ts';

const REDIS = { title: 'Redis', conda: 'redis-server', apt: 'redis-server', dnf: 'redis', apk: 'redis', brew: 'redis' };

function findRedis() {
  const fetched = [prefixOf(REDIS)].filter(isFinished).map((prefix) => join(prefix, 'bin'));
  return [...pathFolders(), ...fetched].map((folder) => join(folder, 'redis-server')).find((file) => existsSync(file));
}

export async function startRedis(folder: string) {
  const port = await freePort();
  let stop = await serve(folder, port);
  return {
    url: `redis://127.0.0.1:${port}`,
    stop: () => stop(),
    async restart() {
      await stop();
      stop = await serve(folder, port);
    },
  };
}

/** Resolves, once the server is up, to a way to stop it. */
async function serve(folder: string, port: number) {
  const program = await findOrInstall(REDIS, findRedis, console.error);
  const args = ['--bind', '127.0.0.1', '--port', String(port), '--databases', '1024', '--save', ''];
  const server = spawn(program, args, { cwd: folder, stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(server, 'exit');
  const kill = () => server.kill();
  process.once('exit', kill);

  let output = '';
  await new Promise((resolve, reject) => {
    server.stdout.on('data', (chunk) => {
      output += chunk;
      if (output.includes('Ready to accept connections')) resolve(undefined);
    });
    exited.then(() => reject(new Error(`Redis did not start:\n${output}`)), reject);
  });
  return async () => {
    process.off('exit', kill);
    kill();
    await exited;
  };
}
