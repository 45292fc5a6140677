// The tools that a bot has only when its `builtIns` setting lists them.
import { z } from 'zod';
import { add, callLimits, messageLimit, tokenLimits } from '../../limits/limits.ts';
import type { BotSettings } from '../../settings/schema.ts';
import { cleanJson } from '../../store/clean.ts';
import { statement } from '../../store/database.ts';
import type { Outcome } from '../../tools/tool.ts';
import { isAvailable } from '../bots.ts';
import { builtIn } from '../built-in.ts';
import type { Run } from '../run.ts';

const MAX_VARIABLES = 50;
const STATISTICS_DAYS = 30;

const named = (name: BotSettings['builtIns'][number]) => ({
  name,
  isOn: ({ bot }: Run) => bot.builtIns.includes(name),
});
const found = (value: unknown): Outcome => ({ status: 'succeeded', text: JSON.stringify(value) });
const availableBots = ({ settings, standing }: Run) =>
  Object.entries(settings.bots).filter(([, bot]) => isAvailable(bot, standing));
/** What the organisation uses is its own business. */
const TEAM_ONLY = { community: false, withOutsiders: false };

const currentUser = builtIn({
  ...named('current_user'),
  description: 'Says who is asking: their name, id and groups.',
  status: 'Checking who is asking',
  input: z.object({}),
  async call(_input, { turn, standing: { name, admin, circle, principals } }) {
    const groups = principals.filter((principal) => /(^|:)(group|role):/.test(principal));
    return found({ id: turn.message.sender.id, name, admin, memberOf: circle, groups });
  },
});

const remainingBudget = builtIn({
  ...named('remaining_budget'),
  description: 'Says how many tokens, tool calls and messages are left, and when each limit resets.',
  status: 'Checking the budget',
  input: z.object({}),
  settings: TEAM_ONLY,
  async call(_input, { core, settings, botName, lease, turn }) {
    const limits = [
      ...tokenLimits(settings, botName),
      ...callLimits(settings, lease.conversation),
      messageLimit(settings, turn.message.sender.id),
    ];
    const budgets = await add(core, limits, 0);
    return found(
      budgets.map(({ name, allowed, used, resetsAt }) => ({
        name,
        allowed,
        left: Math.max(0, allowed - used),
        resetsAt,
      })),
    );
  },
});

const listBots = builtIn({
  ...named('list_bots'),
  description: 'Lists the bots that this person can use here. A message that starts with "NAME:" goes to that bot.',
  status: 'Listing the bots',
  input: z.object({}),
  call: async (_input, run) => found(availableBots(run).map(([name, { description }]) => ({ name, description }))),
});

const botStatistics = builtIn({
  ...named('bot_statistics'),
  description: `Counts a bot's turns, tokens and tool calls in the last ${STATISTICS_DAYS} days. By default, your own.`,
  status: 'Counting',
  input: z.object({ bot: z.string().optional() }),
  settings: TEAM_ONLY,
  async call({ bot: asked }, run) {
    const bot = asked ?? run.botName;
    if (!availableBots(run).some(([name]) => name === bot))
      return { status: 'failed', text: `This person has no bot called ${bot}.` };
    const { turn, agentToolExecution } = run.core.database.prisma;
    const where = { bot, createdAt: { gt: new Date(Date.now() - STATISTICS_DAYS * 86_400_000) } };
    const turns = await turn.aggregate({ where, _count: true, _sum: { inputTokens: true, outputTokens: true } });
    const calls = await agentToolExecution.groupBy({ where, by: 'status', _count: true });
    return found({
      bot,
      turns: turns._count,
      ...turns._sum,
      toolCalls: Object.fromEntries(calls.map(({ status, _count }) => [status, _count])),
    });
  },
});

// It takes the stronger lock itself, since the share lock that `fenced` takes could not be raised while a sibling holds one.
const SET_VARIABLE = statement(
  'set-variable',
  `UPDATE "Conversation" SET variables = jsonb_strip_nulls(variables || $3) WHERE id = $1 AND fence = $2 RETURNING id`,
);

const setVariable = builtIn({
  ...named('set_variable'),
  description: 'Notes a value that later turns of this conversation will see. An empty value removes it.',
  status: 'Noting {{name}}',
  input: z.object({ name: z.string().regex(/^[a-zA-Z][\w-]{0,39}$/), value: z.string().max(500) }),
  async call({ name, value }, { lease, turn }) {
    if (turn.privacy) return { status: 'failed', text: 'Everyone here would see it, and this turn is private.' };
    const { [name]: _old, ...others } = lease.variables;
    if (value && Object.keys(others).length >= MAX_VARIABLES)
      return { status: 'failed', text: 'There are too many variables. Remove one.' };
    lease.variables = value ? { ...others, [name]: value } : others;
    await lease.write(SET_VARIABLE, cleanJson({ [name]: value || null }));
    return { status: 'succeeded', text: 'Noted.' };
  },
});

export const optionalTools = [currentUser, remainingBudget, listBots, botStatistics, setVariable];
