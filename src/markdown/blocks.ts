// A parsed answer is a flat list of blocks, each a list of styled spans. Nothing nests, so any stretch of it can be
// rendered alone, and a style or a quote that is cut in two is simply closed in one message and opened in the next.

/** `href` is an http, https or mailto URL with nothing in it that could end a link. `written` is its source text. */
export type Link = { href: string; written: string };

export type Style = 'bold' | 'italic' | 'strike';

/** The spans of one link share one `Link` object. */
export type Span = { text: string; code?: boolean; link?: Link } & { [style in Style]?: boolean };

export type Position = {
  quoted: boolean;
  /** The columns taken by the markers of the list items around the block. */
  indent: number;
  /** `- ` or a number such as `2. ` on the block that opens a list item, otherwise empty. */
  marker: string;
  /** The source line that starts the outermost block or list item around the block. */
  line: number;
};

export type Text = Position & { type: 'text'; spans: Span[] };
export type Heading = Position & { type: 'heading'; level: number; spans: Span[] };
export type Code = Position & { type: 'code'; language: string; text: string };
export type Rule = Position & { type: 'rule' };
/** The first row is the header. */
export type Table = Position & { type: 'table'; rows: Span[][][]; alignRight: boolean[] };

/** Only text is ever quoted or in a list: chat platforms cannot nest the rest. */
export type Block = Text | Heading | Code | Rule | Table;

/** What is left once tables are laid out as text. */
export type FlowBlock = Exclude<Block, Table>;

export const RULE_TEXT = '──────────';

export const textOf = (spans: Span[]): string => spans.map((span) => span.text).join('');

export const inBold = (spans: Span[]): Span[] => spans.map((span) => ({ ...span, bold: true }));

/** Joins neighbours that look the same, so that a token cannot hide from an escape by lying across two. */
export function mergeSpans(spans: Span[]): Span[] {
  const merged: Span[] = [];
  for (const span of spans) {
    const last = merged.at(-1);
    if (last && looksSame(last, span)) merged[merged.length - 1] = { ...last, text: last.text + span.text };
    else if (span.text) merged.push(span);
  }
  return merged;
}

const looksSame = (a: Span, b: Span): boolean =>
  a.link === b.link && !a.code === !b.code && !a.bold === !b.bold && !a.italic === !b.italic && !a.strike === !b.strike;

/**
 * Replaces each link that `address` returns a span for with its label and that span in brackets, or with the span
 * alone where the label is the address.
 */
export function spellOutLinks(spans: Span[], address: (link: Link, label: string) => Span | undefined): Span[] {
  if (!spans.some((span) => span.link)) return spans;
  return mergeSpans(
    runsOf(spans, (span) => span.link).flatMap((run) => {
      const { link } = run[0];
      const label = textOf(run);
      const shown = link && address(link, label);
      if (!shown) return run;
      const unlinked = run.map((span) => ({ ...span, link: undefined }));
      if (label === link.written || label === shown.text) return [{ ...unlinked[0], ...shown }];
      return [...unlinked, { text: ' (' }, shown, { text: ')' }];
    }),
  );
}

/** Turns the code spans that a platform cannot show safely into text. */
export function codeAsText(spans: Span[], isUnsafe: (code: string) => boolean): Span[] {
  return mergeSpans(spans.map((span) => (span.code && isUnsafe(span.text) ? { ...span, code: false } : span)));
}

/** Groups the neighbours that have the same key. */
export function runsOf<Item>(items: Item[], keyOf: (item: Item) => unknown): [Item, ...Item[]][] {
  const runs: [Item, ...Item[]][] = [];
  for (const item of items) {
    const run = runs.at(-1);
    if (run && keyOf(run[0]) === keyOf(item)) run.push(item);
    else runs.push([item]);
  }
  return runs;
}

/** The spans for a place without links or styles. */
export const plainTextOf = (spans: Span[]): string => textOf(spellOutLinks(spans, (link) => ({ text: link.written })));
