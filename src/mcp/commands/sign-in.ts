import { z } from 'zod';
import { accountsOf, isAdmin } from '../../access/people.ts';
import { botNamed } from '../../agent/bots.ts';
import type { Action, Caller } from '../../commands/action.ts';
import { command } from '../../commands/command.ts';
import { question, say } from '../../commands/reply.ts';
import { audit } from '../../store/audit.ts';
import { UserError } from '../../support/errors.ts';
import { utcMinute } from '../../support/time.ts';
import { askForVerdict, findRequest, recordVerdict, spendShortCode } from '../oauth/requests.ts';
import { requireAudience } from '../visit.ts';

const GUESSES = { allowed: 5, windowMs: 15 * 60_000 };
const MAX_LISTED = 40;
const NOT_WAITING = 'This sign-in is no longer waiting.';

/** Counts the try first and takes it back when it was right, so that guesses sent together are all counted. */
async function requestWithCode({ core, person }: Caller, code: string) {
  const count = (amount: number) =>
    core.counters.add(`mcp-signin:${person.id}`, amount, new Date(Date.now() + GUESSES.windowMs));
  const tries = await count(1);
  if (tries.count > GUESSES.allowed)
    throw new UserError(`Too many wrong codes. Try again after ${utcMinute(tries.resetsAt)}.`);
  const id = await spendShortCode(core, code);
  const request = id && (await findRequest(core, id));
  if (!request) throw new UserError('That code is wrong, used or expired. Check it, or start again in your assistant.');
  await count(-1);
  return { id, request };
}

const signIn = command({
  name: 'mcp signin',
  summary: 'Let an assistant ask a bot as you',
  access: 'member',
  input: z.object({ code: z.string().describe('The code on the sign-in page') }),
  rest: 'code',
  async run({ code }, caller) {
    const { core, person } = caller;
    if (person.id === core.operator)
      throw new UserError('Send this in your chat, which is where your approvals will go.');
    const { id, request } = await requestWithCode(caller, code);
    await requireAudience({ ...caller, botName: request.bot, bot: botNamed(caller.settings, request.bot) }, person);
    await askForVerdict(core, id, { ...request, person });

    const section = {
      title: 'Let this app act as you?',
      text: 'It will use the bot with your rights and your accounts. Confirm only if you started this sign-in yourself just now, never with a code that someone sent you.',
      fields: [
        { label: 'The app calls itself', value: request.clientName },
        { label: 'The sign-in goes to', value: request.redirectHost },
        { label: 'Bot', value: request.bot },
      ],
      buttons: [
        { label: 'Sign in', style: 'primary' as const, action: `mcp-signin:${id}:yes` },
        { label: 'Deny', action: `mcp-signin:${id}:no` },
      ],
    };
    return question(section);
  },
});

const decide: Action = async ({ core, person }, [id = '', answer]) => {
  const request = await findRequest(core, id);
  if (!request) throw new UserError(NOT_WAITING);
  if (request.person?.id !== person.id) throw new UserError('Only the person who sent the code can decide this.');
  const verdict = answer === 'yes' ? 'confirmed' : 'denied';
  if (!(await recordVerdict(core, id, { ...request, verdict }))) throw new UserError(NOT_WAITING);
  if (answer !== 'yes') return say('Denied. The app gets no access.');
  return say('Confirmed. The page in your browser now returns to the app. `/errand mcp signins` lists your sign-ins.');
};

const ownedBy = ({ settings, person }: Caller) => ({ person: { in: accountsOf(settings, person.id) } });

/** An admin sees and ends everyone's sign-ins, and anyone else their own. */
const visibleTo = (caller: Caller) => (isAdmin(caller.core, caller.settings, caller.person.id) ? {} : ownedBy(caller));

const signIns = command({
  name: 'mcp signins',
  summary: 'List the assistants that are signed in',
  access: 'anyone',
  input: z.object({ person: z.string().describe('For admins: whose, as platform:id').optional() }),
  async run({ person }, caller) {
    const found = await caller.core.database.prisma.mcpSignIn.findMany({
      where: { AND: [visibleTo(caller), { person }], expiresAt: { gt: new Date() } },
      include: { endpoint: { select: { bot: true } } },
      orderBy: { createdAt: 'desc' },
      take: MAX_LISTED + 1,
    });
    if (found.length === 0) return say('No assistant is signed in.');
    const lines = found.slice(0, MAX_LISTED).map(({ id, clientName, redirectHost, endpoint, person, createdAt }) => {
      const app = `\`${clientName.replaceAll('`', "'")}\` at \`${redirectHost}\``;
      return `\`${id}\` ${app} asks ${endpoint.bot} as \`${person}\`, since ${utcMinute(createdAt)}`;
    });
    if (found.length > MAX_LISTED) lines.push('There are older ones too. Name a person to see only theirs.');
    return say([...lines, 'End one with `/errand mcp signout ID`.'].join('\n'));
  },
});

const signOut = command({
  name: 'mcp signout',
  summary: "End an assistant's sign-in",
  access: 'anyone',
  input: z.object({ id: z.string().describe('Its id, or all for all of your own') }),
  async run({ id }, caller) {
    const { database } = caller.core;
    const where = id.toLowerCase() === 'all' ? ownedBy(caller) : { ...visibleTo(caller), id };
    const { count } = await database.prisma.mcpSignIn.deleteMany({ where });
    if (count === 0) throw new UserError('You have no such sign-in. See `/errand mcp signins`.');
    await audit(database, caller.person.id, 'ended MCP sign-ins', { id, count });
    return say(count === 1 ? 'That sign-in has ended.' : `${count} sign-ins have ended.`);
  },
});

export const signInCommands = [signIn, signIns, signOut];
export const signInActions = { 'mcp-signin': decide };
