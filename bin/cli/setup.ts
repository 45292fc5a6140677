import { chown, readFile, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { openInput } from '../../adapters/terminal/input.ts';
import type { Platform, SetupGuide } from '../../src/channel/adapter.ts';
import { decodeEnvFile, ENV_FILE } from '../../src/settings/env-file.ts';
import { isRoot } from '../../src/store/cluster/account.ts';
import { flush } from '../../src/store/cluster/data-dir.ts';
import { messageOf, UserError } from '../../src/support/errors.ts';
import { randomToken } from '../../src/support/token.ts';
import { MODEL_ADVICE } from './advice.ts';
import type { Process } from './process.ts';

export async function setUp({ env, log, outbound, stopping, cleanup }: Process, platform: Platform): Promise<void> {
  const input = cleanup.add(openInput(stopping));
  const guide: SetupGuide = {
    say: (text) => console.log(`${text}\n`),
    async askSecret(question, check) {
      for (;;) {
        const answer = (await input.ask(`${question.replace(/:?\s*$/, ':')} `, { hidden: true }))?.trim();
        if (answer === undefined) throw new UserError(`Set-up was left unfinished, and ${ENV_FILE} is unchanged.`);
        try {
          await check(answer);
          return answer;
        } catch (error) {
          if (!(error instanceof UserError)) throw error;
          console.log(error.message);
        }
      }
    },
  };

  const variables = await platform.setUp(guide, process.env, {
    log,
    fetch: outbound.trusted,
    publicUrl: env.ERRAND_PUBLIC_URL,
  });
  await writeVariables(variables).catch((error) => {
    throw error instanceof UserError ? error : new UserError(`Cannot write ${ENV_FILE}: ${messageOf(error)}.`);
  });
  guide.say(`Wrote ${Object.keys(variables).join(' and ')} to ${ENV_FILE}.`);
  if (!env.ERRAND_MODEL) guide.say(MODEL_ADVICE);
  guide.say('Now run `errand start` (in a checkout, `npm start`). It prints the code that makes you the first admin.');
}

/** Replaces these variables and keeps every other line. */
async function writeVariables(variables: Record<string, string>): Promise<void> {
  const before = await decodeEnvFile(await readFile(ENV_FILE, { flag: 'a+' }));
  const isReplaced = (line: string) => Object.hasOwn(variables, /^\s*(?:export\s+)?(\w+)\s*=/.exec(line)?.[1] ?? '');
  const kept = before.split('\n').filter((line) => !isReplaced(line));
  const added = Object.entries(variables).map(([name, value]) => `${name}=${value}`);
  await replaceFile(await realpath(ENV_FILE), `${[kept.join('\n').trimEnd(), ...added].join('\n').trimStart()}\n`);
}

/** Wholly or not at all, since the file may hold the only copy of the secret key. Only its owner may read it. */
async function replaceFile(file: string, text: string): Promise<void> {
  const { uid, gid } = await stat(file);
  const draft = `${file}.${randomToken()}`;
  try {
    await writeFile(draft, text, { flag: 'wx', mode: 0o600 });
    if (isRoot()) await chown(draft, uid, gid);
    flush(draft);
    await rename(draft, file);
  } finally {
    await rm(draft, { force: true });
  }
}
