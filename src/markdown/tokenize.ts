import MarkdownIt, { type StateBlock, type StateCore, type Token } from 'markdown-it';

/** In markdown-it's levels: a quote takes one and a list two. */
const MAX_NESTING = 16;
const CJK = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/u;

// Link definitions and underlined headings change text that came before them, which a stream cannot take back.
const parser = new MarkdownIt({ linkify: true, maxNesting: MAX_NESTING + 4 }).disable(['reference', 'lheading']);
// The inline rule finds every URL that has a scheme. Guessing at the rest is slow, and platforms do it anyway.
parser.core.ruler.disable('linkify');
parser.block.ruler.before('table', 'too_deep', keepDeepLine);
parser.core.ruler.after('block', 'extra_cells', keepExtraCells);
parser.core.ruler.after('inline', 'cell_breaks', breakCellLines);
parser.validateLink = (url) => /^(?:https?:\/\/|mailto:)/i.test(url) && URL.canParse(url);
parser.normalizeLink = (url) => url;
parser.normalizeLinkText = (url) => url;

parser.inline.State = class extends parser.inline.State {
  override scanDelims(start: number, canSplitWord: boolean) {
    const run = super.scanDelims(start, canSplitWord);
    const before = this.src[start - 1] ?? ' ';
    const after = this.src[start + run.length] ?? ' ';
    // CommonMark expects a space beside a mark that touches punctuation, which Chinese, Japanese and Korean do not write.
    if (canSplitWord && (CJK.test(before) || CJK.test(after))) {
      run.can_open ||= /\S/.test(after);
      run.can_close ||= /\S/.test(before);
    }
    // As emphasis, 60*60*24 would read 606024.
    if (/\d\d/.test(before + after)) run.can_open = run.can_close = false;
    return run;
  }
};

export function tokenize(markdown: string): Token[] {
  // Short rows are padded with empty cells, which must not outnumber the source's characters.
  return parser.parse(markdown, { tableCellBudget: markdown.length });
}

/** markdown-it drops what lies past its nesting limit, so a line that comes near it is taken as text. */
function keepDeepLine(state: StateBlock, line: number): boolean {
  if (state.level < MAX_NESTING) return false;
  const token = state.push('inline', '', 0);
  token.content = state.getLines(line, line + 1, state.blkIndent, false).trim();
  token.children = [];
  state.line = line + 1;
  return true;
}

/** markdown-it drops the cells that a row has beyond its header's, so they are added to the last one. */
function keepExtraCells({ src, tokens }: StateCore): void {
  let lines: string[] | undefined;
  let row = '';
  let cells: Token[] = [];
  for (const [index, token] of tokens.entries()) {
    if (token.type === 'inline' && tokens[index - 1]?.type === 'td_open') cells.push(token);
    if (token.type === 'tr_open' && token.map) {
      lines ??= src.split('\n');
      row = lines[token.map[0]] ?? '';
      cells = [];
    }
    const last = cells.at(-1);
    if (token.type !== 'tr_close' || !last) continue;
    const written = row.replace(/^[\s>]*\|?/, '').split(/(?<!\\)\|/);
    const end = written.findLastIndex((cell) => cell.trim()) + 1;
    if (end > cells.length)
      last.content = written
        .slice(cells.length - 1, end)
        .join('|')
        .replaceAll('\\|', '|')
        .trim();
  }
}

/** `<br>` is the only way to break a line in a cell. One in code or behind an escape is not in a text token yet. */
function breakCellLines({ tokens }: StateCore): void {
  for (const [index, { children }] of tokens.entries()) {
    if (!children || !['td', 'th'].includes(tokens[index - 1]?.tag ?? '')) continue;
    for (const child of children) if (child.type === 'text') child.content = child.content.replace(/<br ?\/?>/gi, '\n');
  }
}
