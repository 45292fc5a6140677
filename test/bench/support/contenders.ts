// The bots that are compared. Each is started on a rig of its own, and can be killed and started again.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { freePort } from '../../support/services.ts';
import { deployOnRig, INSTRUCTIONS, startRig } from './rig.ts';
import { databasePids } from './usage.ts';

/** Installed outside the project, so that nobody who installs Errand gets them. */
const PEER_FOLDER = join(tmpdir(), `errand-bench-peer-${userInfo().uid}`);
const PEER_PACKAGES = {
  '@ai-sdk/mcp': '2.0.108',
  '@ai-sdk/openai-compatible': '3.0.103',
  '@slack/bolt': '5.2.0',
  ai: '7.1.21',
  undici: '7.30.5',
  zod: '4.6.7',
};

export function installPeer() {
  mkdirSync(PEER_FOLDER, { recursive: true, mode: 0o700 });
  writeFileSync(join(PEER_FOLDER, 'package.json'), JSON.stringify({ private: true, dependencies: PEER_PACKAGES }));
  copyFileSync(new URL('bolt-peer.mjs', import.meta.url), join(PEER_FOLDER, 'peer.mjs'));
  const args = ['install', '--prefix=.', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
  execFileSync('npm', args, { cwd: PEER_FOLDER, stdio: ['ignore', 'ignore', 'inherit'] });
}

async function startPeer() {
  const [rig, port] = await Promise.all([startRig(), freePort()]);
  rig.pointAt(`http://127.0.0.1:${port}`);
  const env = { ...rig.env, PORT: port, MCP_URL: rig.mcpUrl, INSTRUCTIONS };
  let child;
  let exited;

  async function start() {
    child = spawn(process.execPath, ['peer.mjs'], { cwd: PEER_FOLDER, env, stdio: ['ignore', 'pipe', 'inherit'] });
    exited = once(child, 'exit');
    await Promise.race([once(child.stdout, 'data'), exited]);
    if (child.exitCode !== null) throw new Error('The peer did not start');
  }
  async function kill() {
    child.kill('SIGKILL');
    await exited;
  }
  await start();
  return { rig, pid: () => child.pid, databases: [], start, kill, close: () => kill().then(rig.close) };
}

async function startErrand(queue) {
  const errand = await deployOnRig({ queue });
  return { ...errand, rig: errand.platform, pid: () => errand.processes[0].pid, databases: await databasePids(errand) };
}

export const CONTENDERS = {
  'Bolt and the AI SDK': startPeer,
  Errand: () => startErrand('postgres'),
  'Errand with Redis': () => startErrand('redis'),
};
