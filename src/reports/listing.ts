import type { Reply } from '../channel/content.ts';

const MAX_CHARACTERS_IN_CHAT = 3800;

/** A heading and a body, both Markdown. A body too long to read in a chat comes as a file. */
export function listing(heading: string, body: string, name: string): Reply {
  const whole = `${heading}\n\n${body}`;
  if (whole.length <= MAX_CHARACTERS_IN_CHAT) return { markdown: whole };
  return { markdown: heading, file: { name: `${name}.md`, mediaType: 'text/markdown', data: Buffer.from(whole) } };
}
