import { z } from 'zod';
import { personNamed } from '../admin/names.ts';
import { reveal } from '../approvals/arguments.ts';
import { command } from '../commands/command.ts';
import { say } from '../commands/reply.ts';
import { escapeMarkdown, inlineCode } from '../markdown/escape.ts';
import { counted } from '../support/text.ts';
import { utcMinute } from '../support/time.ts';
import {
  type ConversationSummary,
  conversationFilter,
  describePlace,
  isPrivate,
  listConversations,
} from './conversations.ts';
import { describePerson, describeStatus } from './format.ts';
import { listing } from './listing.ts';
import { type Exchange, openTranscript, type Transcript, type TranscriptAction } from './transcript.ts';

const LISTED = 15;

export const conversations = command({
  name: 'conversations',
  summary: 'List conversations, or read one',
  access: 'admin',
  input: z.object({
    id: z.string().describe('The one to read').optional(),
    ...conversationFilter.shape,
    person: z.string().describe('Someone who took part').optional(),
  }),
  suggest: { id: async ({ core }) => (await listConversations(core.database, {}, LISTED)).map(({ id }) => id) },
  async run({ id, channel, person }, caller) {
    const { core } = caller;
    if (id) return transcriptReply(await openTranscript(core.database, caller.person.id, id));
    const filter = { channel, person: person && personNamed(person, caller) };
    const found = await listConversations(core.database, filter, LISTED);
    if (found.length === 0) return say('No conversation matches.');
    const heading = 'The latest conversations. Read one with `/errand conversations ID`.';
    return listing(heading, found.map(lineOf).join('\n'), 'conversations');
  },
});

function lineOf(summary: ConversationSummary): string {
  const facts = [
    describePlace(summary.place) + (isPrivate(summary) ? ' (private)' : ''),
    describePerson(summary.person, summary.personName),
    `${counted(summary.turns, 'message')}, ${counted(summary.calls, 'tool call')}`,
    utcMinute(summary.lastAt),
  ];
  return `- ${inlineCode(summary.id)} ${escapeMarkdown(facts.join(' · '))}`;
}

function transcriptReply({ place, isPrivate, exchanges, earlier }: Transcript) {
  const heading = [
    `${counted(exchanges.length, 'message')} in ${escapeMarkdown(describePlace(place))}.`,
    earlier && 'Earlier ones are in `/errand console`.',
    isPrivate && 'This is private, so the audit records that you opened it.',
  ];
  return listing(heading.filter(Boolean).join(' '), exchanges.flatMap(paragraphsOf).join('\n\n'), 'transcript');
}

/** What was said is quoted, so that it cannot pass for a speaker's name or an action. */
const quoted = (text: string) => escapeMarkdown(text.replace(/\r\n?/g, '\n')).replace(/^/gm, '> ');

function paragraphsOf({ at, speaker, text, attachments, status, bot, parts }: Exchange): string[] {
  const said = [text, ...attachments.map((name) => `(attached ${name})`)].join('\n');
  return [
    `**${escapeMarkdown(speaker)}** ${utcMinute(at)}${status === 'overheard' ? ', not to the bot' : ''}\n${quoted(said)}`,
    ...parts.map((part) =>
      'markdown' in part ? `**${escapeMarkdown(bot ?? 'Errand')}**\n${quoted(part.markdown)}` : actionLine(part),
    ),
  ];
}

function actionLine({ title, arguments: given, outcome, decision }: TranscriptAction): string {
  const end = escapeMarkdown([describeStatus(outcome), ...decision].join(', '));
  return `⚙ ${inlineCode(reveal(title))} ${inlineCode(reveal(JSON.stringify(given)))}: ${end}`;
}
