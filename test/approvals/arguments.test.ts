import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fieldsOf, fitFields, reveal, sizeOf } from '../../src/approvals/arguments.ts';

test('arguments always fit their card, and are said to be whole only when every one is shown', () => {
  const text = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ size: 'xlarge' }));
  const args = fc.dictionary(fc.string({ maxLength: 90, size: 'max' }), fc.oneof(text, fc.jsonValue()), {
    maxKeys: 30,
    size: 'max',
  });
  fc.assert(
    fc.property(args, (given) => {
      const all = fieldsOf(given);
      const { fields, whole } = fitFields(all, 12, 2500);
      expect(fields.length).toBeLessThanOrEqual(12);
      expect(sizeOf(fields)).toBeLessThanOrEqual(2500);
      const shown = fields.map(({ label, value }) => `${label}: ${value}`).join('\n');
      if (whole) for (const { label, value } of all) expect(shown).toContain(`${label}: ${value}`);
    }),
    { seed: 7, numRuns: 200 },
  );
});

test('characters that hide or reorder text are spelled out, and emoji are left alone', () => {
  const values = fieldsOf({ to: 'pay\u202e001', note: 'a\u200bb 👩‍💻', padded: ' 1', empty: '' }).map(
    ({ value }) => value,
  );
  expect(values).toEqual(['pay\\u{202e}001', 'a\\u{200b}b 👩‍💻', '" 1"', '""']);
});

test('joiners that spelling or an emoji needs are left alone, but not a run of them', () => {
  const text = 'می\u200cخواهم 👩🏽\u200d💻 1\ufe0f\u20e3';
  expect(reveal(text)).toBe(text);
  expect(reveal('می\u200c\u200cخواهم')).toContain('\\u{200c}\\u{200c}');
});
