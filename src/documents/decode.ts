import { isUtf8 } from 'node:buffer';
import { stripVTControlCharacters } from 'node:util';
import iconv from 'iconv-lite';
import { UserError } from '../support/errors.ts';

/** The text of a file, with plain line ends and without terminal colours or NUL padding. */
export async function decode(data: Uint8Array): Promise<string> {
  // The detector is for legacy encodings: it takes UTF-8 with colours or a stray NUL for something else.
  const encoding = isUtf8(data) ? 'utf-8' : await detect(data);
  if (!encoding) throw new UserError('its content is not text.');
  if (!iconv.encodingExists(encoding)) throw new UserError('its encoding is damaged or rare. Save it as UTF-8.');
  return stripVTControlCharacters(iconv.decode(data, encoding)).replaceAll('\0', '').replace(/\r\n?/g, '\n');
}

async function detect(data: Uint8Array): Promise<string | null> {
  const { chardet } = await import('jschardet');
  return chardet.detect(data, { encodingEra: chardet.EncodingEra.MODERN_WEB, maxBytes: data.length }).encoding;
}
