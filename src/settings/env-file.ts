import { readFile } from 'node:fs/promises';
import { parse } from 'dotenv';
import { decode } from '../documents/decode.ts';
import { messageOf, UserError } from '../support/errors.ts';

export const ENV_FILE = '.env';

/** A value between the quotes that some editors put for straight ones. */
const CURLY_QUOTED = /^([^=\n]+= *)[“”‘’](.*)[“”‘’]/gm;

/** The file's text, also if PowerShell wrote it in UTF-16. */
export const decodeEnvFile = (data: Uint8Array): Promise<string> =>
  decode(data).catch((error) => {
    throw new UserError(`Cannot read ${ENV_FILE}: ${messageOf(error)}`);
  });

/** Adds the variables that are not set already. */
export async function loadEnvFile(env: NodeJS.ProcessEnv, file = ENV_FILE): Promise<void> {
  // A service manager may have read a file that this user cannot.
  const data = await readFile(file).catch(() => undefined);
  if (!data) return;
  const text = (await decodeEnvFile(data)).replace(CURLY_QUOTED, "$1'$2'");
  for (const [name, value] of Object.entries(parse(text))) env[name] ??= value;
}
