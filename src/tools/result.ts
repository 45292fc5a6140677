import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { FileContent } from '../channel/content.ts';
import { explainFailure } from '../net/failure.ts';
import { cleanText } from '../store/clean.ts';
import type { Redact } from './credential.ts';
import type { Outcome } from './tool.ts';

export const MAX_RESULT_CHARS = 200_000;
const MAX_FAILURE_CHARS = 600;
const MAX_FILES = 10;

const TEXT_TYPE = /^text\/|[/+](json|xml|yaml)\b/;
const DATA_URI = /data:([\w.+-]{1,64}\/[\w.+-]{1,128});base64,([A-Za-z0-9+/]+=*)/g;
/** On one line, or wrapped as in mail. The lookbehind keeps the search linear. */
const LONG_BASE64 =
  /(?<![A-Za-z0-9+/])(?:[A-Za-z0-9+/]{1000}[A-Za-z0-9+/]*|(?:[A-Za-z0-9+/]{60,76}(?:\r?\n|\\n)){16,1000})=*/g;

const mimeType = z.string().catch('application/octet-stream');
const block = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.enum(['image', 'audio']), data: z.string(), mimeType }),
  z.object({ type: z.literal('resource_link'), uri: z.string(), name: z.string(), description: z.string().nullish() }),
  z.object({
    type: z.literal('resource'),
    resource: z.object({ uri: z.string(), mimeType, text: z.string().nullish(), blob: z.string().nullish() }),
  }),
]);
const toolResult = z.object({
  content: z.array(z.unknown()).default([]),
  structuredContent: z.unknown().optional(),
  isError: z.unknown().optional(),
});

function capped(text: string, maxChars: number): string {
  if (text.length <= maxChars) return cleanText(text);
  return `${cleanText(text.slice(0, maxChars))} [Cut off: ${text.length - maxChars} more characters.]`;
}

/** A server's text, fit to store and show. Secrets go first, so that the cut cannot leave half of one. */
export const safeText = (text: string, redact: Redact, maxChars: number): string => capped(redact(text), maxChars);

export const failureText = (error: unknown, redact: Redact): string =>
  safeText(explainFailure(error), redact, MAX_FAILURE_CHARS);

const asText = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value));

/** A long run of letters or digits alone may be a number or a gene, and is kept. */
const withoutBase64 = (run: string) =>
  /[a-z]/.test(run) && /[A-Z]/.test(run) && /\d/.test(run) ? `[${run.length} characters of base64 left out]` : run;

/** Turns a result in MCP's shape into text for the model and files for the chat. */
export function toOutcome(result: unknown, redact: Redact): Outcome {
  const { content, structuredContent, isError } = toolResult.parse(result);
  const files: FileContent[] = [];

  function attach(base64: string, declaredType: string, uri = ''): string {
    if (files.length === MAX_FILES) return `[A file was left out: a result may have ${MAX_FILES}.]`;
    const mediaType = /^[\w.+-]+\/[\w.+-]+/.exec(redact(declaredType))?.[0] ?? 'application/octet-stream';
    const ownName = /(?<=\/)\w[\w.-]{0,80}\.\w{1,8}$/.exec(redact(uri))?.[0];
    const name = ownName ?? `file-${files.length + 1}.${/\/(\w{1,8})/.exec(mediaType)?.[1] ?? 'bin'}`;
    const data = Buffer.from(base64, 'base64');
    files.push({ name, mediaType, data });
    return `[File ${name}: ${mediaType}, ${data.length} bytes]`;
  }

  function describe(item: z.infer<typeof block>): string {
    if (item.type === 'text') return item.text;
    if (item.type === 'resource_link') return `${item.name}: ${item.uri} ${item.description ?? ''}`.trimEnd();
    if (item.type !== 'resource') return attach(item.data, item.mimeType);
    const { uri, mimeType, text, blob } = item.resource;
    if (blob && !TEXT_TYPE.test(mimeType)) return attach(blob, mimeType, uri);
    return `${uri}:\n${text ?? Buffer.from(blob ?? '', 'base64').toString()}`;
  }

  const parts = content.map((item) => {
    const known = block.safeParse(item).data;
    return known ? describe(known) : asText(item);
  });
  if (structuredContent != null && !parts.some((part) => repeats(part, structuredContent))) {
    parts.push(asText(structuredContent));
  }
  const whole = redact(parts.join('\n\n'))
    .replace(DATA_URI, (_uri, type, base64) => attach(base64, type))
    .replace(LONG_BASE64, withoutBase64);
  const text = capped(whole, MAX_RESULT_CHARS);

  if (isError) return { status: 'failed', text: text || 'The tool failed and gave no reason.' };
  return { status: 'succeeded', text: text || 'The tool returned nothing.', ...(files.length > 0 && { files }) };
}

/** Servers are asked to repeat structured output as text. Python's SDK wraps a plain text as `{ result }`. */
function repeats(text: string, structured: unknown): boolean {
  if (isDeepStrictEqual(structured, { result: text })) return true;
  try {
    return isDeepStrictEqual(JSON.parse(text), structured);
  } catch {
    return false;
  }
}
