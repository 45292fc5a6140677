import { chmod, readFile, writeFile } from 'node:fs/promises';
import { openInput } from '../../adapters/terminal/input.ts';
import type { Platform, SetupGuide } from '../../src/channel/adapter.ts';
import { decodeEnvFile, ENV_FILE } from '../../src/settings/env-file.ts';
import { UserError } from '../../src/support/errors.ts';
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
  await writeVariables(variables);
  guide.say(`Wrote ${Object.keys(variables).join(' and ')} to ${ENV_FILE}.`);
  if (!env.ERRAND_MODEL) guide.say(MODEL_ADVICE);
  guide.say('Now run `errand start` (in a checkout, `npm start`). It prints the code that makes you the first admin.');
}

/** Replaces these variables and keeps every other line. Only its owner may read the file. */
async function writeVariables(variables: Record<string, string>): Promise<void> {
  const before = await decodeEnvFile(await readFile(ENV_FILE, { flag: 'a+' }));
  const isReplaced = (line: string) => Object.hasOwn(variables, /^\s*(?:export\s+)?(\w+)\s*=/.exec(line)?.[1] ?? '');
  const kept = before.split('\n').filter((line) => !isReplaced(line));
  const added = Object.entries(variables).map(([name, value]) => `${name}=${value}`);
  await chmod(ENV_FILE, 0o600);
  await writeFile(ENV_FILE, `${[kept.join('\n').trimEnd(), ...added].join('\n').trimStart()}\n`);
}
