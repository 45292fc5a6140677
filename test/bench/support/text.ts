// Seeded text whose words follow Zipf's law, as those of real text do.
const COMMON = 'the of and to a in is that for it with as on be at by this from or are'.split(' ');
const SYLLABLES = [...'bcdfghklmnprstvw'].flatMap((consonant) => [...'aeiou'].map((vowel) => consonant + vowel));

let seed = 1;
export function random() {
  seed = (seed * 48271) % 2147483647;
  return seed / 2147483647;
}

const syllable = () => SYLLABLES[Math.floor(random() * SYLLABLES.length)];
const invent = () => Array.from({ length: 2 + random() * 3 }, syllable).join('');
const vocabulary = [...COMMON, ...Array.from({ length: 200_000 }, invent)];

export const words = (count) =>
  Array.from({ length: count }, () => vocabulary[Math.floor(vocabulary.length ** random()) - 1]).join(' ');

const BLOCKS = [
  () => `${words(12)} **${words(2)}** ${words(20)} \`${words(1)}\` ${words(8)}.`,
  () => `- ${words(8)}\n- ${words(6)} [${words(2)}](https://example.com/${words(1)})\n- *${words(3)}*`,
  () => `## ${words(4)}\n\n${words(50)}.`,
  () => `\`\`\`\n${words(6)}\n${words(6)}\n\`\`\``,
];

/** Markdown as a model writes it, of at least this many characters. */
export function markdown(characters) {
  let text = '';
  for (let block = 0; text.length < characters; block++) text += `${BLOCKS[block % BLOCKS.length]()}\n\n`;
  return text;
}

/** A Markdown file whose sections each make one passage. */
export const document = (passages) =>
  [`# ${words(4)}`, ...Array.from({ length: passages }, () => `## ${words(3)}\n\n${words(120)}.`)].join('\n\n');
