import type { Adapter } from '../channel/adapter.ts';
import type { Attachment } from '../channel/message.ts';
import { isReadable, MAX_DOCUMENT_BYTES, readDocument } from '../documents/read.ts';
import { cleanText } from '../store/clean.ts';
import { UserError } from '../support/errors.ts';
import { cut } from '../support/text.ts';
import type { Run } from './run.ts';

/** What every provider takes. */
const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];
const MAX_IMAGE_BYTES = 5_000_000;
const MAX_DOCUMENT_CHARACTERS = 100_000;

type Read = { image: string } | { text: string } | { problem: string };

/** Stores an image and gives its id, or gives a document's text, or says why neither could be done. */
export async function readAttachment(run: Run, adapter: Adapter, attachment: Attachment, index: number): Promise<Read> {
  const { name, mediaType = '' } = attachment;
  try {
    if (IMAGE_TYPES.includes(mediaType)) {
      const data = new Uint8Array(await download(adapter, attachment, MAX_IMAGE_BYTES));
      const file = { id: `${run.turn.id}-${index}`, turnId: run.turn.id, name: cleanText(name), mediaType, data };
      await run.core.database.prisma.file.createMany({ data: [file], skipDuplicates: true });
      return { image: file.id };
    }
    if (!isReadable(attachment))
      throw new UserError('I read images, text, HTML, PDF, Word and CSV files, and it is none.');
    const data = await download(adapter, attachment, MAX_DOCUMENT_BYTES);
    const { sections, warnings } = await readDocument({ name, mediaType, data });
    const text = [...sections.flatMap(({ heading, text }) => (heading ? [heading, text] : text)), ...warnings].join(
      '\n\n',
    );
    return {
      text: `Attached file ${name}:\n${cut(text, MAX_DOCUMENT_CHARACTERS, '\n(The rest of the file was cut.)')}`,
    };
  } catch (error) {
    if (error instanceof UserError) return { problem: `I could not read ${name}. ${error.message}` };
    throw error;
  }
}

async function download(adapter: Adapter, attachment: Attachment, maxBytes: number): Promise<Uint8Array> {
  if ((attachment.bytes ?? 0) > maxBytes) throw new UserError(`It is larger than ${Math.floor(maxBytes / 1e6)} MB.`);
  if (!adapter.download) throw new UserError('I cannot fetch files here.');
  return adapter.download(attachment, maxBytes);
}
