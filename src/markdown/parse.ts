import type { Token } from 'markdown-it';
import { type Block, inBold, type Position, type Span, type Table } from './blocks.ts';
import { languageOf } from './escape.ts';
import { parseInline } from './parse-inline.ts';
import { tokenize } from './tokenize.ts';

/** Never fails: whatever is not Markdown, raw HTML and links to other schemes included, comes out as text. */
export function parse(markdown: string, maxUrlChars = Number.POSITIVE_INFINITY): Block[] {
  const blocks: Block[] = [];
  const nextNumbers: (number | undefined)[] = [];
  const markerWidths: number[] = [];
  let marker = '';
  let quotes = 0;
  let line = 0;
  let table: Table | undefined;

  const margin = (): Position => ({ quoted: false, indent: 0, marker: '', line });

  function addText(spans: Span[]) {
    const indent = markerWidths.reduce((sum, width) => sum + width, 0) - marker.length;
    if (marker || spans.some((span) => span.text.trim())) {
      blocks.push({ type: 'text', spans, quoted: quotes > 0, indent, marker, line });
    }
    marker = '';
  }

  /** A list item that does not open with text still shows its marker. */
  const showMarker = () => marker && addText([]);

  function add(block: Block) {
    showMarker();
    blocks.push(block);
  }

  function addInline(spans: Span[], parent: Token | undefined) {
    if (table) table.rows.at(-1)?.push(spans);
    else if (parent?.type !== 'heading_open') addText(marker ? withCheckbox(spans) : spans);
    else if (parent.level > 0 || spans.length === 0) addText(inBold(spans));
    else add({ ...margin(), type: 'heading', level: parent.markup.length, spans });
  }

  function addCode({ info, content }: Token) {
    const language = languageOf(info);
    const caption = info.trim().slice(language.length).trim();
    if (caption) addText([{ text: caption }]);
    if (content.trim()) add({ ...margin(), type: 'code', language, text: content.replace(/\n$/, '') });
  }

  function openItem() {
    showMarker();
    const number = nextNumbers.pop();
    nextNumbers.push(number === undefined ? undefined : number + 1);
    marker = number === undefined ? '- ' : `${number}. `;
    markerWidths.push(marker.length);
  }

  const tokens = tokenize(markdown);
  for (const [index, token] of tokens.entries()) {
    if (token.map && token.level === (token.type === 'list_item_open' ? 1 : 0)) line = token.map[0];
    switch (token.type) {
      case 'inline':
        addInline(parseInline(token.children ?? [], maxUrlChars), tokens[index - 1]);
        break;
      case 'fence':
      case 'code_block':
        addCode(token);
        break;
      case 'hr':
        add({ ...margin(), type: 'rule' });
        break;
      case 'blockquote_open':
      case 'blockquote_close':
        quotes += token.nesting;
        break;
      case 'bullet_list_open':
      case 'ordered_list_open':
        nextNumbers.push(token.tag === 'ol' ? Number(token.attrGet('start') ?? 1) : undefined);
        break;
      case 'bullet_list_close':
      case 'ordered_list_close':
        nextNumbers.pop();
        break;
      case 'list_item_open':
        openItem();
        break;
      case 'list_item_close':
        showMarker();
        markerWidths.pop();
        break;
      case 'table_open':
        table = { ...margin(), type: 'table', rows: [], alignRight: [] };
        add(table);
        break;
      case 'tr_open':
        table?.rows.push([]);
        break;
      case 'th_open':
        table?.alignRight.push(token.attrGet('style') === 'text-align:right');
        break;
      case 'table_close':
        table = undefined;
    }
  }
  return blocks;
}

function withCheckbox(spans: Span[]): Span[] {
  const [first] = spans;
  if (!first || first.code || !/^\[[ x]\] /i.test(first.text)) return spans;
  return spans.with(0, { ...first, text: (first.text[1] === ' ' ? '☐' : '☑') + first.text.slice(3) });
}
