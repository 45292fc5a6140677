// A backup is pg_dump's plain SQL of the data, between a line that describes it and a line with its checksum.
import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, existsSync } from 'node:fs';
import { rename, rm, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import { flush } from '../../store/cluster/data-dir.ts';
import { messageOf, UserError } from '../../support/errors.ts';
import { randomToken } from '../../support/token.ts';

const manifestSchema = z.object({
  takenAt: z.iso.datetime(),
  /** The last migration that its tables had. */
  migration: z.string(),
  /** A known text, sealed, by which the secret key is recognised. */
  keyCheck: z.string(),
});

export type Manifest = z.output<typeof manifestSchema>;

const HEADER = '-- Errand backup ';
const MAX_HEADER_BYTES = 1000;
const trailerOf = (checksum: string) => `-- sha256 ${checksum}\n`;
const TRAILER_BYTES = trailerOf('0'.repeat(64)).length;

const readPart = async (file: string, range: { start?: number; end?: number }) =>
  String(await buffer(createReadStream(file, range)));

/** The file appears whole or not at all, and only its owner can read it. It replaces nothing but an older backup. */
export async function writeBackup(file: string, manifest: Manifest, dump: AsyncIterable<Buffer>): Promise<void> {
  const there = await stat(file).catch(() => undefined);
  if (
    there &&
    (!there.isFile() || (there.size > 0 && !(await readPart(file, { end: HEADER.length })).startsWith(HEADER)))
  ) {
    throw new UserError(`${file} exists and is not a backup. Choose another name.`);
  }

  async function* content() {
    const header = `${HEADER}${JSON.stringify(manifest)}\n`;
    const hash = createHash('sha256').update(header);
    yield header;
    for await (const chunk of dump) {
      hash.update(chunk);
      yield chunk;
    }
    yield trailerOf(hash.digest('hex'));
  }

  const draft = `${file}.${randomToken()}.partial`;
  try {
    await pipeline(content, createWriteStream(draft, { flags: 'wx', mode: 0o600 }));
    flush(draft);
    await rename(draft, file);
    flush(dirname(file));
  } catch (error) {
    await rm(draft, { force: true });
    const reason = existsSync(dirname(file)) ? messageOf(error) : `there is no folder ${dirname(file)}.`;
    throw new UserError(`No backup was written to ${file}: ${reason}`);
  }
}

/** Reads the whole file, and gives its manifest only if not a byte has changed. */
export async function verifyBackup(file: string): Promise<Manifest> {
  const start = await readPart(file, { end: MAX_HEADER_BYTES }).catch((error) => {
    throw new UserError(`Cannot read ${file}: ${messageOf(error)}.`);
  });
  if (!start.startsWith(HEADER)) throw new UserError(`${file} is not a file that \`errand backup\` wrote.`);

  const bodyBytes = Math.max(1, (await stat(file)).size - TRAILER_BYTES);
  const hash = createHash('sha256');
  await pipeline(createReadStream(file, { end: bodyBytes - 1 }), hash);
  if ((await readPart(file, { start: bodyBytes })) !== trailerOf(hash.digest('hex'))) {
    throw new UserError(`${file} is cut short or damaged. Use another copy.`);
  }
  return manifestSchema.parse(JSON.parse(start.slice(HEADER.length, start.indexOf('\n'))));
}
