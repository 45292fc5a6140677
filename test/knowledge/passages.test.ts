import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_PASSAGE_BYTES, passagesOf } from '../../src/knowledge/passages.ts';

const split = (text) => [...passagesOf([{ text }])].map((passage) => passage.text);
const lettersOf = (text) => text.replace(/[^\p{L}\p{N}]/gu, '');

test.for([
  ['English', 'Refunds take 3.5 days, e.g. for cards. '],
  ['wrapped lines', 'Refunds take seven\nworking days at most.\n'],
  ['Chinese', '请在七天内申请退款，否则不予受理。'],
  ['Hindi', 'सात दिनों में धनवापसी माँगें। '],
  ['Thai', 'กรุณาขอคืนเงินภายในเจ็ดวัน '],
  ['rows', 'id: 7 | note: Late. Refund it. | state: open\n'],
])('%s is cut only between its sentences or rows', ([, sentence]) => {
  const passages = split(sentence.repeat(200));
  expect(passages.length).toBeGreaterThan(2);
  for (const passage of passages) expect(passage.replaceAll(sentence.trim(), '').trim()).toBe('');
});

test('any text is cut into passages that fit, are word for word, and lose no letter', () => {
  const piece = fc.oneof(fc.string({ unit: 'grapheme' }), fc.constantFrom('\n', '\n\n', '. ', '𠀀', 'คืนเงิน'));
  const texts = fc.array(fc.tuple(piece, fc.nat(700)), { maxLength: 6 });
  const holds = (runs) => {
    const text = runs.map(([run, times]) => run.repeat(times)).join('');
    const passages = split(text);
    expect(lettersOf(passages.join(''))).toBe(lettersOf(text));
    for (const passage of passages) {
      expect(text.includes(passage) && passage.isWellFormed()).toBe(true);
      expect(Buffer.byteLength(passage)).toBeLessThanOrEqual(MAX_PASSAGE_BYTES);
    }
  };
  fc.assert(fc.property(texts, holds), { seed: 1, numRuns: 60 });
});
