import type { Token } from 'markdown-it';
import { type Link, mergeSpans, type Span, type Style, spellOutLinks, textOf } from './blocks.ts';

const STYLE_OF_TAG: Record<string, Style> = { strong: 'bold', em: 'italic', s: 'strike' };
/** Every field is there from the start, since copies of one shape are much quicker to make. */
const UNSTYLED: Span = { text: '', code: false, link: undefined, bold: false, italic: false, strike: false };

/** Images become links, and a link longer than `maxUrlChars` becomes text, which can be split. */
export function parseInline(tokens: Token[], maxUrlChars: number): Span[] {
  return spellOutLinks(mergeSpans(spansOf(tokens, UNSTYLED)), ({ href, written }) =>
    Math.max(href.length, written.length) > maxUrlChars ? { text: written } : undefined,
  );
}

function spansOf(tokens: Token[], outer: Span): Span[] {
  const spans: Span[] = [];
  const enclosing: Span[] = [];
  let look = outer;
  for (const [index, token] of tokens.entries()) {
    if (token.nesting > 0) {
      enclosing.push(look);
      const style = STYLE_OF_TAG[token.tag];
      if (style) look = { ...look, [style]: true };
      else if (isAddressInBrackets(token)) spans.push({ ...look, text: '<' });
      else look = linked(look, token.attrGet('href'));
    } else if (token.nesting < 0) {
      if (look.link && tokens[index - 1]?.type === 'link_open') spans.push({ ...look, text: look.link.written });
      if (token.tag === 'a' && isAddressInBrackets(tokens[index - 2])) spans.push({ ...look, text: '>' });
      look = enclosing.pop() ?? outer;
    } else if (token.type === 'image') {
      const image = linked(look, token.attrGet('src'));
      const label = spansOf(token.children ?? [], image);
      for (const span of textOf(label).trim() ? label : [{ ...image, text: image.link?.written ?? '' }])
        spans.push(span);
    } else {
      spans.push({ ...look, text: token.tag === 'br' ? '\n' : token.content, code: token.type === 'code_inline' });
    }
  }
  return spans;
}

/** `<a@example.com>` is shown as it was written. */
const isAddressInBrackets = (token: Token | undefined): boolean =>
  token?.markup === 'autolink' && String(token.attrGet('href')).startsWith('mailto:');

const linked = (look: Span, target: string | number | null): Span =>
  look.link || !target ? look : { ...look, link: linkTo(String(target)) };

function linkTo(written: string): Link {
  const percentEncode = (character: string) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`;
  return { written, href: new URL(written).href.replace(/[ "()<>\\`|]/g, percentEncode) };
}
