import type { Message } from 'grammy/types';
import { InputFile } from 'grammy/web';
import type { FileContent } from '../../src/channel/content.ts';
import type { Attachment } from '../../src/channel/message.ts';
import { ignoreRefusal, Refused } from '../../src/channel/send-error.ts';
import { UserError } from '../../src/support/errors.ts';
import type { Client } from './client.ts';
import type { Target } from './text.ts';

const MEGABYTE = 1024 * 1024;
const MAX_BYTES = { download: 20 * MEGABYTE, photo: 10 * MEGABYTE, document: 50 * MEGABYTE };
const PHOTO_TYPES = new Set(['image/jpeg', 'image/png', 'image/webp']);

const megabytes = (bytes: number) => `${Number((bytes / MEGABYTE).toPrecision(3))} MB`;

export async function upload(
  { slowApi }: Client,
  target: Target & { caption?: string },
  { name, mediaType, data }: FileContent,
): Promise<Message> {
  if (data.length > MAX_BYTES.document)
    throw new Refused(`Telegram takes files up to ${megabytes(MAX_BYTES.document)}.`);
  // grammY writes the name into a header unquoted.
  const file = new InputFile(data, name.replace(/[\p{Cc}\s";\\/]/gu, '_'));
  const isPhoto = PHOTO_TYPES.has(mediaType) && data.length <= MAX_BYTES.photo;
  // Telegram refuses a photo with extreme proportions, which it still takes as a document.
  const photo = isPhoto && (await slowApi.sendPhoto({ ...target, photo: file }).catch(ignoreRefusal));
  return photo || slowApi.sendDocument({ ...target, document: file });
}

export async function download(
  client: Client,
  { name, bytes, ref }: Attachment,
  maxBytes: number,
): Promise<Uint8Array> {
  const limit = Math.min(maxBytes, MAX_BYTES.download);
  const checkSize = (size = 0) => {
    if (size > limit) throw new UserError(`${name} is larger than ${megabytes(limit)}, the most that I can read here.`);
  };
  try {
    checkSize(bytes);
    const file = await client.api.getFile({ file_id: ref });
    checkSize(file.file_size);
    const response = await client.fetchFile(file.file_path ?? '');
    const data = new Uint8Array(await response.arrayBuffer());
    checkSize(data.length);
    if (response.ok) return data;
  } catch (error) {
    // Any other error may name the file's address, which holds the token.
    if (error instanceof UserError) throw error;
  }
  throw new UserError(`I could not get ${name} from Telegram. Please send it again.`);
}
