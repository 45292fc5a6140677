import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { loadEnvFile } from '../../src/settings/env-file.ts';
import { scratchFolder } from '../support/errand.ts';

const folder = scratchFolder();
afterAll(() => rmSync(folder, { recursive: true }));

const WINDOWS = '\ufeffKEY = "sk#1"\r\nPORT=1\r\n';

test.for([
  ['a byte order mark and CRLF', Buffer.from(WINDOWS)],
  ['UTF-16', Buffer.from(WINDOWS, 'utf16le')],
  ['curly quotes', Buffer.from('KEY=“sk#1” # the key\nPORT=1')],
])('a .env with %s is read, and what is set already stays', async ([, data]) => {
  const env = { PORT: '2' };
  writeFileSync(join(folder, '.env'), data);
  await loadEnvFile(env, join(folder, '.env'));
  expect(env).toEqual({ KEY: 'sk#1', PORT: '2' });
});

test('a folder called .env is passed over', async () => {
  await expect(loadEnvFile({}, folder)).resolves.toBeUndefined();
});
