import { expect, test } from 'vitest';
import { credentialOf } from '../../src/tools/credential.ts';
import { MAX_RESULT_CHARS, toOutcome } from '../../src/tools/result.ts';

const token = 's3cr/et"+key';
const { redact } = credentialOf({
  url: 'https://example.com/mcp?api_key=in-the-query&region=europe',
  auth: { type: 'header', name: 'Authorization', value: `Token ${token}`, account: 'shared' },
});
const outcomeOf = (content, rest = {}) => toOutcome({ content, ...rest }, redact);
const text = (text) => ({ type: 'text', text });
const bytes = Buffer.from(Array.from({ length: 1_000_000 }, (_, index) => index % 251));
const base64 = bytes.toString('base64');

test('every kind of content becomes text, and binary content becomes files', () => {
  const outcome = outcomeOf([
    text('Here\0'),
    { type: 'image', mimeType: 'image/png', data: base64 },
    { type: 'audio', mimeType: 'audio/wav', data: 'AAAA' },
    { type: 'resource_link', name: 'Report', uri: 'https://example.com/r' },
    { type: 'resource', resource: { uri: 'file:///a.txt', text: 'inline' } },
    { type: 'resource', resource: { uri: 'file:///b.csv', mimeType: 'text/csv', blob: btoa('a,b') } },
    { type: 'resource', resource: { uri: 'file:///../c.pdf', mimeType: 'application/pdf', blob: 'AAAA' } },
    { type: 'table', rows: 2 },
    text('See data:image/gif;base64,AAAA'),
  ]);
  expect(outcome.text.split('\n\n')).toEqual([
    'Here\ufffd',
    '[File file-1.png: image/png, 1000000 bytes]',
    '[File file-2.wav: audio/wav, 3 bytes]',
    'Report: https://example.com/r',
    'file:///a.txt:\ninline',
    'file:///b.csv:\na,b',
    '[File c.pdf: application/pdf, 3 bytes]',
    '{"type":"table","rows":2}',
    'See [File file-4.gif: image/gif, 3 bytes]',
  ]);
  expect(bytes.equals(outcome.files[0].data)).toBe(true);
});

test('structured output is shown once', () => {
  const structuredContent = { total: 3 };
  expect(outcomeOf([], { structuredContent }).text).toBe('{"total":3}');
  expect(outcomeOf([text('{ "total": 3 }')], { structuredContent }).text).toBe('{ "total": 3 }');
  expect(outcomeOf([text('Done')], { structuredContent }).text).toBe('Done\n\n{"total":3}');
});

test('an empty result and an error say what they are', () => {
  expect(outcomeOf([])).toEqual({ status: 'succeeded', text: 'The tool returned nothing.' });
  expect(outcomeOf([text('No stock')], { isError: true })).toEqual({ status: 'failed', text: 'No stock' });
});

test('a long text is cut under a marker', () => {
  const kept = outcomeOf([text('x'.repeat(5_000_000))]).text;
  expect(kept.slice(MAX_RESULT_CHARS - 1)).toBe('x [Cut off: 4800000 more characters.]');
});

test('base64 inside text is left out, on one line or wrapped', () => {
  expect(outcomeOf([], { structuredContent: { png: base64 } }).text).toBe(
    '{"png":"[1333336 characters of base64 left out]"}',
  );
  expect(outcomeOf([text(base64.replace(/.{76}/g, '$&\n'))]).text.length).toBeLessThan(2000);
});

test('no spelling of a secret survives, even across the cut', () => {
  const echoed = `${token} ${JSON.stringify(token)} ${encodeURIComponent(token)} in-the-query europe`;
  expect(outcomeOf([text(echoed)]).text).toBe('[secret] "[secret]" [secret] [secret] europe');
  expect(outcomeOf([text('.'.repeat(MAX_RESULT_CHARS - 4) + token)]).text).not.toContain('s3cr');
});
