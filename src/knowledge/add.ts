import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { checkAddress } from '../admin/address.ts';
import type { Reply } from '../channel/content.ts';
import type { Attachment } from '../channel/message.ts';
import type { CommandContext } from '../commands/command.ts';
import { say } from '../commands/reply.ts';
import { adapterFor } from '../core.ts';
import { MAX_DOCUMENT_BYTES, MEGABYTE, toLabel } from '../documents/document.ts';
import { checkFile, readDocument } from '../documents/read.ts';
import { audit } from '../store/audit.ts';
import { cleanText } from '../store/clean.ts';
import { UserError } from '../support/errors.ts';
import { isAddress, withoutPageLimit, withPageLimit } from './location.ts';
import { editBot, isOperator, ON_ITS_WAY, readAgain, removeSource } from './manage.ts';
import { listSources, matchSettings, saveUpload } from './sources.ts';

/** A file this small is read before the reply too, so that the reply itself can refuse it. */
const CHECKED_AT_ONCE_BYTES = 2 * MEGABYTE;

export async function addUpload(context: CommandContext, bot: string, attachment: Attachment): Promise<Reply> {
  const { core, person, place } = context;
  const { mediaType, bytes } = attachment;
  const name = cleanText(toLabel(attachment.name));
  checkFile({ name, mediaType }, bytes);
  const data = await adapterFor(core, place.replyTo.platform).download?.(attachment, MAX_DOCUMENT_BYTES);
  if (!data) throw new UserError('I cannot fetch files here. Give an address instead.');
  if (data.length <= CHECKED_AT_ONCE_BYTES) await readDocument({ name, mediaType, data });
  await saveUpload(core, { bot, name, mediaType, data, notify: person.id });
  await audit(core.database, person.id, 'knowledge.upload', { bot, name });
  return say(ON_ITS_WAY);
}

export async function addLocation(context: CommandContext, bot: string, typed: string, pages?: number): Promise<Reply> {
  const { core } = context;
  if (isAddress(typed)) checkAddress(core, typed);
  const location = isAddress(typed) ? withPageLimit(typed, pages) : localPath(context, typed);
  await editBot(context, bot, (settings) => {
    const others = (settings.knowledge ?? []).filter((other) => withoutPageLimit(other) !== withoutPageLimit(location));
    if (!settings.knowledge?.includes(location)) settings.knowledge = [...others, location];
  });
  await matchSettings(core);
  const find = async () =>
    (await listSources(core, bot)).filter((source) => source.kind !== 'upload' && source.location === location);
  const reply = await readAgain(context, bot, await find());
  if (!reply.failed) return reply;
  // A refusal leaves nothing behind.
  for (const source of await find()) if (!source.readAt) await removeSource(context, source);
  return reply;
}

function localPath(context: CommandContext, typed: string): string {
  if (!isOperator(context)) {
    throw new UserError(
      'Give an address that starts with https://, or attach a file. Paths work only in the config file and the shell.',
    );
  }
  const path = resolve(typed);
  if (!existsSync(path)) throw new UserError(`There is no file or folder ${path}. An address starts with https://.`);
  return path;
}
