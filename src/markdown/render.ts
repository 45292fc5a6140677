import {
  type Block,
  type Code,
  type FlowBlock,
  type Heading,
  inBold,
  type Link,
  plainTextOf,
  RULE_TEXT,
  type Span,
  type Style,
} from './blocks.ts';

/** How a platform writes the inside of a paragraph. */
export type InlineSyntax = {
  /** Escapes a span's text, or writes it as code. */
  text(span: Span, next: Span | undefined): string;
  style(style: Style, inner: string): string;
  link(link: Link, inner: string, label: Span[]): string;
};

const WRAPPERS = ['link', 'bold', 'italic', 'strike'] as const;
type Wrapper = (typeof WRAPPERS)[number];

export const MARKDOWN_MARKS: Record<Style, string> = { bold: '**', italic: '*', strike: '~~' };

/** Writes spans with properly nested styles, the one that lasts longest outermost. */
export function renderSpans(spans: Span[], syntax: InlineSyntax): string {
  function render(from: number, to: number, unused: readonly Wrapper[]): string {
    let output = '';
    for (let start = from, span = spans[start]; span && start < to; span = spans[start]) {
      let outermost: Wrapper | undefined;
      let end = start;
      for (const wrapper of unused) {
        let reach = start;
        while (span[wrapper] && reach < to && spans[reach]?.[wrapper] === span[wrapper]) reach++;
        if (reach > end) [outermost, end] = [wrapper, reach];
      }
      if (!outermost) {
        output += syntax.text(span, spans[++start]);
        continue;
      }
      const rest = unused.filter((wrapper) => wrapper !== outermost);
      const inner = render(start, end, rest);
      if (outermost !== 'link') output += styled(outermost, inner, syntax);
      else if (span.link) output += syntax.link(span.link, inner, spans.slice(start, end));
      start = end;
    }
    return output;
  }
  return render(0, spans.length, WRAPPERS);
}

/** Markdown's marks only work when they touch the text, so the space around it stays outside. */
function styled(style: Style, inner: string, syntax: InlineSyntax): string {
  const core = inner.trim();
  if (!core) return inner;
  const start = inner.length - inner.trimStart().length;
  return inner.slice(0, start) + syntax.style(style, core) + inner.slice(start + core.length);
}

/** How a platform writes the body of a block. */
export type BlockSyntax = {
  text(spans: Span[]): string;
  /** A heading for which this gives nothing is shown as bold text. */
  heading?(heading: Heading): string | undefined;
  code(code: Code): string;
  /** By default a line of box-drawing characters. */
  rule?(): string;
};

export function renderBlock(block: FlowBlock, syntax: BlockSyntax): string {
  switch (block.type) {
    case 'text':
      return syntax.text(block.spans);
    case 'heading':
      return syntax.heading?.(block) ?? syntax.text(inBold(block.spans));
    case 'code':
      return syntax.code(block);
    case 'rule':
      return syntax.rule?.() ?? RULE_TEXT;
  }
}

/** How a platform marks lists and quotes. */
export type Margins = { bullet: string; quote: string };
export const MARKDOWN_MARGINS: Margins = { bullet: '- ', quote: '> ' };
export const PLAIN_MARGINS: Margins = { bullet: '• ', quote: '│ ' };

/** Puts each block's body behind its quote mark, indentation and list marker, with the right gaps between them. */
export function joinBlocks<B extends Block>(blocks: B[], margins: Margins, body: (block: B) => string): string {
  return blocks
    .map((block, index) => {
      const gap = gapBetween(blocks[index - 1], block, margins);
      const start = (block.quoted ? margins.quote : '') + ' '.repeat(block.indent);
      const marker = block.marker === '- ' ? margins.bullet : block.marker;
      return gap + start + marker + body(block).replaceAll('\n', `\n${start}${' '.repeat(marker.length)}`);
    })
    .join('');
}

export function gapBetween(before: Block | undefined, block: Block, margins: Margins): string {
  if (!before) return '';
  if (before.quoted !== block.quoted) return '\n\n';
  if (block.marker && (before.marker || before.indent > 0)) return '\n';
  return block.quoted ? `\n${margins.quote}\n` : '\n\n';
}

/** Starts lists at the margin where a message, a code block or a quote has parted them from their outer items. */
export function realign<B extends Block>(blocks: B[]): B[] {
  let margin = 0;
  return blocks.map((block, index) => {
    const before = blocks[index - 1];
    const continues = before?.quoted === block.quoted && (before.marker !== '' || before.indent > margin);
    margin = continues ? Math.min(margin, block.indent) : block.indent;
    return margin === 0 ? block : { ...block, indent: block.indent - margin };
  });
}

const PLAIN_BLOCKS: BlockSyntax = { text: plainTextOf, code: ({ text }) => text };

/** The blocks with no markup at all, and nothing escaped. */
export function renderPlain(blocks: FlowBlock[]): string {
  return joinBlocks(blocks, PLAIN_MARGINS, (block) => renderBlock(block, PLAIN_BLOCKS));
}
