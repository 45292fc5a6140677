// Writes docs/commands.md from the built command list. With --check, fails if the page is out of date.
import { readFileSync, writeFileSync } from 'node:fs';
import { commandsOf, describeArgument, familiesOf, summaryOf, usageOf } from '../dist/src/commands/command.js';
import { FEATURES } from '../dist/src/features.js';

const PAGE = new URL('../docs/commands.md', import.meta.url);
const WHO = { anyone: 'Anyone', member: 'Members', admin: 'Admins' };

const INTRO = `<!-- Written by scripts/command-reference.mjs. -->

# Commands

Each follows \`/errand\` in chat, and \`errand\` in a shell. Give arguments in order or as \`name=value\`, with quotes around
a value that has spaces. A list needs none if commas part its items. On Discord each argument is an option of its own.
Brackets mark the optional ones. Replies are private. A member is anyone whom the bot answers in that place.`;

const row = (...cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;

function rowOf(command) {
  const described = summaryOf(command).arguments.map(
    (argument) => `\`${argument.name}\`: ${describeArgument(command, argument)}`,
  );
  return row(
    `\`${usageOf(command)}\``,
    command.shellOnly ? 'A shell' : WHO[command.access],
    command.summary,
    described.join('<br>'),
  );
}

const detailsOf = ({ name, details }) => (details ? [`\`${name}\`:\n\n${details.replace(/^/gm, '- ')}`] : []);

const sections = [...familiesOf(commandsOf({ features: FEATURES }))].flatMap(([word, family]) => [
  `## ${word}`,
  [row('Command', 'For', 'Does', 'Arguments'), row('-', '-', '-', '-'), ...family.map(rowOf)].join('\n'),
  ...family.flatMap(detailsOf),
]);
const text = `${[INTRO, ...sections].join('\n\n')}\n`;

if (!process.argv.includes('--check')) writeFileSync(PAGE, text);
else if (readFileSync(PAGE, 'utf8') !== text) {
  console.error('docs/commands.md is out of date. Run: npm run build && node scripts/command-reference.mjs');
  process.exitCode = 1;
}
