import { z } from 'zod';
import { botNamed, MAIN_BOT } from '../../agent/bots.ts';
import { command } from '../../commands/command.ts';
import { codeBlock } from '../../markdown/escape.ts';
import { sentenceToMarkdown } from '../../markdown/sentence.ts';
import { KEY_VARIABLE, type SetUp, setUpsOf } from '../set-ups.ts';
import { botOrMain, isOff, suggestBots } from './bot.ts';

const JSON_FLAG = '--json';

const MEANING = {
  key: `Put a key in \`${KEY_VARIABLE}\`. To sign in as yourself instead, leave out the part that names the key.`,
  url: 'Anyone who has this URL can use the bot.',
};
const LOCAL = 'It works only on the machine that Errand runs on, since `ERRAND_PUBLIC_URL` is not set.';

function setUpToMarkdown({ client, instructions, snippet, install }: SetUp): string {
  const link = install ? ` Or: [${install.label}](${install.webUrl})` : '';
  return `**${client}.** ${sentenceToMarkdown(instructions)}${link}\n${codeBlock(snippet)}`;
}

export const show = command({
  name: 'mcp show',
  summary: "Show a bot's MCP URL and set-ups",
  access: 'admin',
  input: z.object({ bot: botOrMain, format: z.enum([JSON_FLAG]).describe('For scripts').optional() }),
  suggest: suggestBots,
  async run(input, caller) {
    const { core, settings } = caller;
    const { bot, format } = input.bot === JSON_FLAG ? { bot: MAIN_BOT, format: JSON_FLAG } : input;
    const { enabled } = botNamed(caller.settings, bot);
    const shown = await setUpsOf(core, settings, bot);
    if (!shown) throw isOff(bot);
    if (format) {
      const data = Buffer.from(`${JSON.stringify(shown, null, 2)}\n`);
      return { file: { name: `errand-${bot}.json`, mediaType: 'application/json', data } };
    }

    const opening = [
      `The MCP URL of ${bot} is \`${shown.url}\``,
      MEANING[shown.access],
      !core.web.isPublic && LOCAL,
      !enabled && 'It answers 404 while the bot is disabled.',
    ];
    return {
      markdown: [sentenceToMarkdown(opening.filter(Boolean).join('\n')), ...shown.setUps.map(setUpToMarkdown)].join(
        '\n\n',
      ),
    };
  },
});
