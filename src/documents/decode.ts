import { isUtf8 } from 'node:buffer';
import { stripVTControlCharacters } from 'node:util';
import iconv from 'iconv-lite';
import { chardet } from 'jschardet';
import { UserError } from '../support/errors.ts';

/** The text of a file, with plain line ends and without terminal colours. */
export function decode(data: Uint8Array): string {
  const { encoding } = chardet.detect(data, { encodingEra: chardet.EncodingEra.MODERN_WEB, maxBytes: data.length });
  // The detector takes a log with colours or a stray NUL for binary.
  const label = encoding?.replace('-SIG', '') ?? (isUtf8(data) ? 'utf-8' : undefined);
  if (!label) throw new UserError('its content is not text.');
  if (!iconv.encodingExists(label)) throw new UserError(`its encoding, ${label}, is not supported. Save it as UTF-8.`);
  return stripVTControlCharacters(iconv.decode(data, label)).replace(/\r\n?/g, '\n');
}
