import { unzipSync } from 'fflate';
import mammoth from 'mammoth';
import { UserError } from '../support/errors.ts';
import { type Document, MEGABYTE } from './document.ts';
import { parseHtml } from './html.ts';

const MAX_UNPACKED_BYTES = 100 * MEGABYTE;

export async function parseDocx(data: Uint8Array): Promise<Document> {
  const html = await toHtml(data).catch((error: unknown) => {
    if (error instanceof UserError) throw error;
    // Word wraps a protected file in a container that is not a zip, so it fails as a broken one does.
    throw new UserError('it is damaged, protected by a password or not a DOCX file. Save a plain copy from Word.');
  });
  return parseHtml(html);
}

async function toHtml(data: Uint8Array): Promise<string> {
  checkUnpackedSize(data);
  const { value } = await mammoth.convertToHtml(
    { buffer: Buffer.from(data.buffer, data.byteOffset, data.length) },
    {
      styleMap: ["p[style-name='Title'] => h1:fresh"],
      convertImage: mammoth.images.imgElement(async () => ({ src: '' })),
    },
  );
  return value;
}

/** Reads only the sizes that the zip declares. One that lies about them meets the thread's memory limit. */
function checkUnpackedSize(data: Uint8Array): void {
  let bytes = 0;
  unzipSync(data, {
    filter({ originalSize }) {
      bytes += originalSize;
      return false;
    },
  });
  if (bytes > MAX_UNPACKED_BYTES) {
    throw new UserError(`it unpacks to more than ${MAX_UNPACKED_BYTES / MEGABYTE} MB. Split it into parts.`);
  }
}
