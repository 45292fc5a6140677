import type { Block, FlowBlock } from './blocks.ts';
import { cuttable, findCut, isLowSurrogate } from './cut.ts';
import { parse } from './parse.ts';
import { realign } from './render.ts';
import { withoutTables } from './tables.ts';

/** One of the things that a platform limits in a message. */
export type Limit<B, Part> = {
  max: number;
  /** What the first message must leave free. */
  reserve?: number;
  /** The most that the gap between two blocks adds. */
  gap?: number;
  measure(part: Part, blocks: B[]): number;
};

export type Format<B, Part> = {
  render(blocks: B[]): Part;
  /** The first limit is the one on length. */
  limits: Limit<B, Part>[];
};

/** A guess at what fits aims this far below the limit, so that few guesses are needed. */
const AIM = 0.97;
const ELLIPSIS: FlowBlock = { type: 'text', spans: [{ text: '…' }], quoted: false, indent: 0, marker: '', line: 0 };

/** As many messages as the blocks need, none if there are no blocks. Tables must fit in a message. */
export function split<B extends Block, Part>(blocks: B[], format: Format<B, Part>): Part[] {
  if (blocks.length === 0) return [];
  const whole = format.render(realign(blocks));
  if (format.limits.every(({ max, reserve = 0, measure }) => measure(whole, blocks) <= max - reserve)) return [whole];
  return Array.from(pack(blocks, format), (group) => format.render(realign(group)));
}

/**
 * The start of a text that is still being written, as one message that ends in an ellipsis if there is more.
 * Only as much is read as could be shown.
 */
export function preview<Part>(markdown: string, format: Format<FlowBlock, Part>, maxUrlChars: number): Part {
  const end = 2 * Math.max(0, format.limits[0]?.max ?? 0);
  const blocks = withoutTables(parse(markdown.slice(0, isLowSurrogate(markdown[end]) ? end + 1 : end), maxUrlChars));
  const fits = (part: Part, shown: FlowBlock[]) =>
    format.limits.every(({ max, measure }) => measure(part, shown) <= max);
  const whole = format.render(realign(blocks));
  if (markdown.length <= end && fits(whole, blocks)) return whole;

  const dots = format.render([ELLIPSIS]);
  const limits = format.limits.map((limit) => ({ ...limit, reserve: limit.measure(dots, []) + (limit.gap ?? 0) }));
  const [first = []] = pack(blocks, { ...format, limits });
  return format.render(fits(dots, []) ? [...realign(first), ELLIPSIS] : []);
}

/** Fills one message after another. A block is cut only if no message could hold it whole, or to fill the first. */
function* pack<B extends Block, Part>(blocks: B[], { render, limits }: Format<B, Part>): Generator<B[]> {
  const fullRoom = limits.map(({ max }) => max);
  let room = limits.map(({ max, reserve = 0 }) => max - reserve);
  let group: B[] = [];

  function costOf(block: B): number[] {
    const part = render([block]);
    return limits.map(({ measure }) => measure(part, [block]));
  }

  function take(block: B, cost: number[]) {
    group.push(block);
    room = room.map((left, index) => left - (cost[index] ?? 0) - (limits[index]?.gap ?? 0));
  }

  function finish(): B[] {
    const finished = group;
    [group, room] = [[], fullRoom];
    return finished;
  }

  function* takeInPieces(block: B, wholeCost: number[]): Generator<B[]> {
    const { text, slice } = cuttable(block);
    let from = 0;
    // Where markup fills a message long before its length does, the last piece is the best guess at the next.
    let likelyMost = text.length;
    while (from < text.length) {
      let length = Math.min(room[0] ?? 0, likelyMost);
      let next = from;
      while (next === from && length > 0) {
        const cut = findCut(text, from, length);
        // A fresh message may hold the word, or the line of code, that would be broken here.
        if (group.length > 0 && cut.at !== 'line' && (cut.at === 'grapheme' || block.type === 'code')) break;
        const piece = slice(from, cut.end);
        const cost = costOf(piece);
        const share = shareThatFits(cost, room);
        if (share < 1) length = Math.floor((cut.end - from) * share * AIM);
        else if (cut.next === from) break;
        else {
          if (room === fullRoom) likelyMost = 2 * length;
          take(piece, cost);
          next = cut.next;
        }
      }
      if (next === from && room === fullRoom) throw new RangeError('The limits leave no room for any text.');
      from = next;
      if (from < text.length) yield finish();
    }
    if (text === '') {
      yield finish();
      take(block, wholeCost);
    }
  }

  for (const block of blocks) {
    const cost = costOf(block);
    if (group.length > 0 && shareThatFits(cost, room) < 1 && shareThatFits(cost, fullRoom) >= 1) {
      // A heading moves along with what it heads.
      const heading = group.length > 1 && group.at(-1)?.type === 'heading' ? group.pop() : undefined;
      yield finish();
      if (heading) take(heading, costOf(heading));
    }
    if (shareThatFits(cost, room) >= 1) take(block, cost);
    else yield* takeInPieces(block, cost);
  }
  if (group.length > 0) yield group;
}

const shareThatFits = (cost: number[], room: number[]): number =>
  Math.min(...cost.map((amount, index) => (amount === 0 ? 1 : (room[index] ?? 0) / amount)));
