import { deflateSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { readDocument } from '../../src/documents/read.ts';
import { parseInThread } from '../../src/documents/thread.ts';
import { UserError } from '../../src/support/errors.ts';
import { docx, japanesePage, latinPage, PASSWORD, paragraph, pdf, SCANNED_PAGE, table } from './fixtures.ts';

function declaringGigabytes(zip) {
  zip.writeUInt32LE(2 ** 31, zip.indexOf('PK\x01\x02') + 24);
  return zip;
}

test('a PDF is read by page, Japanese included, with a warning for scanned pages', async () => {
  const pages = [latinPage('Refunds take 7 days.'), SCANNED_PAGE, japanesePage('返金は七日以内です')];
  const data = pdf(pages, { trailer: '/Info << /Title (Returns) >>' });
  const before = Buffer.from(data);
  expect(await readDocument({ name: 'returns.pdf', data })).toEqual({
    title: 'Returns',
    sections: [
      { page: 1, text: 'Refunds take 7 days.' },
      { page: 3, text: '返金は七日以内です' },
    ],
    warnings: ['No text was found on page 2. Scanned pages need OCR first.'],
  });
  expect(data).toEqual(before);
});

test('a DOCX is split at its headings and keeps table rows together', async () => {
  const data = docx(
    paragraph('Returns', 'Heading1'),
    paragraph('Use &lt;form&gt; 7.'),
    paragraph('Fees', 'Heading2'),
    table([
      ['Item', 'Fee'],
      ['Sofa', '40'],
    ]),
  );
  expect(await readDocument({ name: 'returns.docx', data })).toEqual({
    title: 'Returns',
    sections: [
      { heading: 'Returns', text: 'Use <form> 7.' },
      { heading: 'Returns > Fees', text: '| Item | Fee\n| Sofa | 40' },
    ],
    warnings: [],
  });
});

test.each([
  ['scan.pdf', pdf([SCANNED_PAGE]), 'it has no text. If it is a scan'],
  ['locked.pdf', pdf([latinPage('Secret')], { trailer: PASSWORD }), 'it is protected by a password'],
  ['cut.pdf', pdf([latinPage('Refunds')]).subarray(0, 100), 'it is damaged or not a PDF'],
  ['cut.docx', docx(paragraph('Refunds')).subarray(0, 100), 'it is damaged'],
  ['bomb.docx', declaringGigabytes(docx(paragraph('Refunds'))), 'it unpacks to more than 100 MB'],
])('%s is refused with the reason', async (name, data, reason) => {
  const error = await readDocument({ name, data }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UserError);
  expect(error.message).toContain(`Cannot read ${name}: ${reason}`);
});

describe('the thread', () => {
  test('stops a file that swells in memory', async () => {
    const twiceDeflated = deflateSync(deflateSync(Buffer.alloc(2 ** 27, ' '), { level: 1 })).toString('latin1');
    const data = pdf([twiceDeflated], { filter: '/Filter [/FlateDecode /FlateDecode]' });
    await expect(parseInThread({ format: 'pdf', data }, { seconds: 60, megabytes: 128 })).rejects.toThrow(
      'more than 128 MB of memory',
    );
  });

  test('stops a file that takes too long, and goes on to the next', async () => {
    const job = { format: 'text', data: Buffer.from('Refunds') };
    const [slow, next] = [parseInThread(job, { seconds: 0.001, megabytes: 768 }), parseInThread(job)];
    await expect(slow).rejects.toThrow('more than 0.001 seconds');
    expect((await next).sections).toEqual([{ text: 'Refunds' }]);
  });
});
