// Reads a message's text and keyboard as Telegram does.
import { Mistake } from './errors.ts';

const MAX_TEXT_CHARS = 4096;
const MAX_ENTITIES = 100;
const TAGS = new Set('b strong i em u ins s strike del span tg-spoiler a code pre blockquote'.split(' '));
const NAMED = { lt: '<', gt: '>', amp: '&', quot: '"' };
const TOKEN = /<(\/?)([a-z-]+)((?:\s+[a-z-]+(?:="[^"]*")?)*)\s*>|<|[^<]+/g;

const decode = (text: string) =>
  text.replace(/&(?:(lt|gt|amp|quot)|#(\d+)|#x([\da-f]+));/gi, (_, name, decimal, hex) =>
    name ? NAMED[name] : String.fromCodePoint(decimal ? Number(decimal) : Number.parseInt(hex, 16)),
  );

export const unparsable = (why: string) => `can't parse entities: ${why}`;

/** `live` is the text outside code and links, where Telegram looks for mentions and commands. */
function parseHtml(html: string) {
  const open: string[] = [];
  const links: string[] = [];
  let text = '';
  let live = '';
  let entities = 0;
  for (const [token, closes, tag, attributes] of html.matchAll(TOKEN)) {
    if (!token.startsWith('<')) {
      const inert = entities <= MAX_ENTITIES && open.some((name) => ['code', 'pre', 'a'].includes(name));
      text += decode(token);
      live += inert ? ' ' : decode(token);
    } else if (!TAGS.has(tag)) {
      throw new Mistake(unparsable(`Unsupported start tag "${tag ?? ''}"`));
    } else if (closes) {
      if (open.pop() !== tag) throw new Mistake(unparsable(`Unmatched end tag "${tag}"`));
    } else {
      // Telegram silently drops the entities past its limit. Code within pre only names the language.
      if (open.at(-1) !== 'pre') entities += 1;
      open.push(tag);
      if (tag === 'a') links.push(decode(/href="([^"]*)"/.exec(attributes)?.[1] ?? ''));
    }
  }
  if (open.length > 0) throw new Mistake(unparsable(`Can't find end tag corresponding to start tag "${open[0]}"`));
  return { text, live, links };
}

/** Returns what a reader sees, and notes in `violations` what would ping someone or load a preview. */
export function readText(params, violations: string[], { isDraft = false } = {}): string {
  const { text: source = '', parse_mode: mode, link_preview_options: preview } = params;
  if (mode && mode !== 'HTML') throw new Mistake('unsupported parse_mode');
  if (/\p{Surrogate}/u.test(source)) throw new Mistake('strings must be encoded in UTF-8');
  const { text, live, links } = mode ? parseHtml(source) : { text: source, live: source, links: [] };
  if (text.length > MAX_TEXT_CHARS) throw new Mistake('message is too long');
  if (!isDraft && !text.trim()) throw new Mistake('message text is empty');

  const ping = /(?<![\p{L}\p{N}_/])@\w{4,32}/u.exec(live)?.[0] ?? links.find((link) => link.startsWith('tg:'));
  if (ping) violations.push(`A live mention: ${ping}`);
  const command = /(?<![\p{L}\p{N}_/<>])\/[a-z]\w*(?![\w/<>])/iu.exec(live)?.[0];
  if (command) violations.push(`A live command: ${command}`);
  if (!isDraft && !preview?.is_disabled) violations.push(`Link previews are on for: ${text.slice(0, 60)}`);
  return text;
}

export type Key = { text: string; callback_data?: string; url?: string };

export function readKeyboard(markup): Key[] {
  const placeholder = markup?.input_field_placeholder;
  if (placeholder === '' || placeholder?.length > 64) throw new Mistake('REPLY_MARKUP_INVALID');
  const rows: Key[][] = markup?.inline_keyboard ?? [];
  if (rows.some((row) => row.length > 8) || rows.flat().length > 100) throw new Mistake('reply markup is too long');
  for (const { text, callback_data: data, url } of rows.flat()) {
    if (!text || !(data || url)) throw new Mistake('text buttons are unallowed in the inline keyboard');
    if (data && Buffer.byteLength(data) > 64) throw new Mistake('BUTTON_DATA_INVALID');
    if (url && !/^https?:\/\/[^/]+\.[^/]/.test(url))
      throw new Mistake(`inline keyboard button URL '${url}' is invalid`);
  }
  return rows.flat();
}
