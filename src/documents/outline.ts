import { type Document, type Section, toLabel } from './document.ts';

/** A heading and the text up to the next one. What comes before the first heading has level 0. */
export interface Block {
  level: number;
  heading: string;
  text: string;
}

/** Files each block's text under its trail of headings. The title, unless given, is the first top-level heading. */
export function outline(blocks: Block[], givenTitle = ''): Document {
  const sections: Section[] = [];
  let trail: Block[] = [];
  for (const [position, block] of blocks.entries()) {
    const label = toLabel(block.heading);
    if (label) trail = [...trail.filter(({ level }) => level < block.level), { ...block, heading: label }];
    const body = block.text.replace(/^\s*\n/, '').trimEnd();
    // A heading's words must not be lost when no text will carry them, or when they are too long for a label.
    const isCarried = body !== '' || (blocks[position + 1]?.level ?? 0) > block.level;
    const isCut = label.length < block.heading.replace(/\s+/g, ' ').trim().length;
    const text = isCarried && !isCut ? body : `${block.heading}\n${body}`.trim();
    const heading = trail.map((step) => step.heading).join(' > ');
    if (text) sections.push(heading ? { heading, text } : { text });
  }
  const title = toLabel(givenTitle) || toLabel(blocks.find(({ level }) => level === 1)?.heading ?? '');
  return { ...(title && { title }), sections, warnings: [] };
}
