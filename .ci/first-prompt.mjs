// What the built `errand chat` sends to its model, for a bot that has a given catalogue.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const BIN = fileURLToPath(new URL('../dist/bundle/errand.js', import.meta.url));
const ANSWER = { choices: [{ index: 0, delta: { content: 'Hello.' }, finish_reason: 'stop' }] };

/** The body of the first request, when `listed` holds each `{ server, tool }` and someone says hello. */
export async function firstPrompt(listed) {
  const prompts = [];
  // One loopback server is the model and every tool server.
  const http = createServer(async (request, response) => {
    const [, name, route] = request.url.split('/');
    if (route === 'tools') {
      const tools = listed.filter(({ server }) => server === name).map(({ tool }) => tool);
      return response.end(JSON.stringify({ tools }));
    }
    if (route !== 'chat') return response.writeHead(404).end();
    prompts.push(await json(request));
    response.setHeader('content-type', 'text/event-stream').end(`data: ${JSON.stringify(ANSWER)}\n\ndata: [DONE]\n\n`);
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${http.address().port}`;

  const cwd = mkdtempSync(join(tmpdir(), 'errand-prompt-'));
  // The private cluster runs as another user when this runs as root.
  chmodSync(cwd, 0o755);
  const names = [...new Set(listed.map(({ server }) => server))];
  const servers = Object.fromEntries(names.map((name) => [name, { url: `${url}/${name}`, protocol: 'rest-paths' }]));
  const tools = Object.fromEntries(names.map((name) => [`${name}/*`, {}]));
  writeFileSync(join(cwd, 'errand.yaml'), JSON.stringify({ servers, bots: { main: { tools } } }));
  const env = {
    PATH: process.env.PATH,
    HOME: cwd,
    ERRAND_DATA_DIR: join(cwd, 'data'),
    ERRAND_ALLOW_HOSTS: '127.0.0.1',
    ERRAND_MODEL: 'openai-compatible:fake',
    OPENAI_BASE_URL: `${url}/v1`,
  };
  try {
    const chat = promisify(execFile)(process.execPath, [BIN, 'chat'], { cwd, env, timeout: 120_000 });
    chat.child.stdin.end('Hello\n');
    const { stdout } = await chat;
    if (prompts.length === 0 || stdout.includes('is not available')) throw new Error(`The chat failed:\n${stdout}`);
    return prompts[0];
  } finally {
    http.close().closeAllConnections();
    rmSync(cwd, { recursive: true, force: true });
  }
}
