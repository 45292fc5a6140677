import { z } from 'zod';
import { accountsOf, identityOf, isAdmin } from '../access/people.ts';
import type { PersonId } from '../channel/message.ts';
import type { Action, ActionContext, Caller } from '../commands/action.ts';
import { command } from '../commands/command.ts';
import { say } from '../commands/reply.ts';
import type { Core } from '../core.ts';
import { removedSince } from '../people/removals.ts';
import { audit } from '../store/audit.ts';
import { clean } from '../store/clean.ts';
import { UserError } from '../support/errors.ts';
import { randomToken } from '../support/token.ts';
import { buttonFor, subjectOf } from './card.ts';
import { meets } from './conditions.ts';
import { callFor, requireStanding, vote } from './decide.ts';
import { describeTerms, parseTerms, TERMS_EXAMPLE, type Terms } from './terms.ts';

/** A direct chat is one conversation for good, so a permission for it ends by itself too. */
const CONVERSATION_MS = 24 * 3_600_000;
const MAX_LISTED = 30;

async function openCall(context: ActionContext, [id, round]: string[]) {
  const call = await callFor(context, id, 'approve');
  requireStanding(context, call, 'pending', round);
  return call;
}

const options: Action = async (context, parameters) => {
  const call = await openCall(context, parameters);
  const ahead = [
    buttonFor(call, 'Allow for this conversation', 'allow-here'),
    buttonFor(call, 'Give a standing permission', 'allow-until'),
  ];
  const buttons = [buttonFor(call, 'Edit the arguments', 'edit'), ...(call.approval.quorum === 1 ? ahead : [])];
  return { card: { summary: subjectOf(call), sections: [{ title: subjectOf(call), buttons }] } };
};

/** Approves the call, and then its like ahead. The click that wins the call is the only one that makes a permission. */
async function grant(context: ActionContext, parameters: string[], terms: Terms, inConversation: boolean) {
  const { core, settings, person } = context;
  const asked = await openCall(context, parameters);
  if (asked.approval.quorum > 1) throw new UserError('This needs more than one person, so it cannot be allowed ahead.');
  if (meets(asked.arguments, terms.bounds) !== true) {
    throw new UserError('This call is outside those bounds, or lacks an argument that they name. Nothing was allowed.');
  }
  const call = await vote(context, parameters, 'pending');
  const { conversationId } = await core.database.prisma.turn.findUniqueOrThrow({
    where: { id: call.turnId },
    select: { conversationId: true },
  });
  const { id, holder, tool } = await core.database.prisma.permission.create({
    data: {
      ...terms,
      bounds: clean(terms.bounds),
      id: randomToken()
        .replace(/[^a-z0-9]/gi, '')
        .slice(0, 8),
      grantedBy: person.id,
      granterName: call.deciderName ?? person.id,
      holder: identityOf(settings, call.requester),
      bot: call.bot,
      tool: call.tool,
      fingerprint: call.fingerprint ?? '',
      conversation: inConversation ? conversationId : null,
    },
  });
  if (await removedSince(core, call.requester, Date.parse(call.createdAt))) {
    await core.database.prisma.permission.deleteMany({ where: { id } });
    throw new UserError(`${call.requesterName} has been removed, so nothing is allowed ahead.`);
  }
  const scope = `${inConversation ? 'in this conversation, ' : ''}${describeTerms(terms)}`;
  await audit(core.database, person.id, 'gave a permission', { id, holder, tool, scope });
  return say(
    `Approved. ${call.requesterName} may call \`${tool}\` unasked: ${scope}. To end that: \`/errand permission revoke ${id}\``,
  );
}

export const grantActions: Record<string, Action> = {
  options,
  'allow-here': (context, parameters) =>
    grant(context, parameters, { bounds: {}, perDay: null, endsAt: new Date(Date.now() + CONVERSATION_MS) }, true),
  async 'allow-until'(context, parameters) {
    if (context.values) return grant(context, parameters, parseTerms(String(context.values.terms ?? '')), false);
    await openCall(context, parameters);
    const fields = [
      { name: 'terms', label: 'Terms', hint: `Like: ${TERMS_EXAMPLE}. Days are UTC.`, type: 'text' } as const,
    ];
    return {
      form: {
        action: ['allow-until', ...parameters].join(':'),
        title: 'Standing permission',
        submitLabel: 'Allow',
        fields,
      },
    };
  },
};

const involving = (accounts: PersonId[]) => ({ OR: [{ holder: { in: accounts } }, { grantedBy: { in: accounts } }] });

/** Those that a person gave or holds. An admin sees them all. */
const visibleTo = ({ core, settings, person }: Caller) => ({
  endsAt: { gt: new Date() },
  ...(!isAdmin(core, settings, person.id) && involving(accountsOf(settings, person.id))),
});

const find = (caller: Caller) =>
  caller.core.database.prisma.permission.findMany({
    where: visibleTo(caller),
    orderBy: { createdAt: 'desc' },
    take: MAX_LISTED,
  });

export const permissionCommands = [
  command({
    name: 'permission list',
    summary: 'List standing permissions',
    access: 'member',
    input: z.object({}),
    async run(_input, context) {
      const lines = (await find(context)).map(
        ({ id, holder, tool, granterName, conversation, ...terms }) =>
          `\`${id}\` \`${holder}\` may call \`${tool}\`${conversation ? ' in one conversation' : ''}: ${describeTerms(terms as Terms)}. Given by ${granterName}.`,
      );
      return say(lines.join('\n') || 'There are no standing permissions.');
    },
  }),
  command({
    name: 'permission revoke',
    summary: 'End a standing permission',
    access: 'anyone',
    input: z.object({ id: z.string().describe('Its id') }),
    suggest: { id: async (caller) => (await find(caller)).map(({ id }) => id) },
    async run({ id }, context) {
      const { database } = context.core;
      const { count } = await database.prisma.permission.deleteMany({ where: { id, ...visibleTo(context) } });
      if (count === 0) throw new UserError(`You have no permission "${id}". See \`/errand permission list\`.`);
      await audit(database, context.person.id, 'revoked a permission', { id });
      return say('That permission has ended.');
    },
  }),
];

export async function endPermissionsOf({ database }: Core, accounts: PersonId[]): Promise<string[]> {
  const { count } = await database.prisma.permission.deleteMany({ where: involving(accounts) });
  return [`Standing permissions ended, given or held: ${count}`];
}
