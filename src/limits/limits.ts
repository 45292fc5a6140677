import { identityOf } from '../access/people.ts';
import { MAIN_BOT } from '../agent/bots.ts';
import type { Message, PersonId } from '../channel/message.ts';
import { notify, plainAnswer } from '../channel/outbox.ts';
import type { Core } from '../core.ts';
import { sentenceToMarkdown } from '../markdown/sentence.ts';
import { DEFAULT_BOT, type Settings } from '../settings/schema.ts';
import { UserError } from '../support/errors.ts';
import { counted } from '../support/text.ts';
import { utcMinute } from '../support/time.ts';
import { endOfDay, endOfMonth } from './periods.ts';

/** Something counted across workers. `unit` and `per` complete "the limit of 1 …". */
export type Limit = { key: string; unit: string; per: string; allowed: number; resetsAt: Date };
export type Budget = Limit & { name: string; used: number };

const WARN_AT = 0.8;

export const messageLimit = (settings: Settings, person: PersonId): Limit => ({
  key: `messages:${identityOf(settings, person)}`,
  unit: 'message',
  per: 'a day for each person',
  allowed: settings.limits.messagesPerPersonPerDay,
  resetsAt: endOfDay(),
});

const monthly = (key: string, unit: string, per: string, allowed: number): Limit => ({
  key,
  unit,
  per,
  allowed,
  resetsAt: endOfMonth(),
});

export const conversationCallsKey = (conversation: string) => `calls:${conversation}`;

const monthCallLimit = ({ limits }: Settings) => monthly('calls', 'tool call', 'a month', limits.toolCallsPerMonth);

export const callLimits = (settings: Settings, conversation: string): Limit[] => [
  monthly(
    conversationCallsKey(conversation),
    'tool call',
    'in one conversation',
    settings.limits.toolCallsPerConversation,
  ),
  monthCallLimit(settings),
];

export const tokenLimits = ({ limits, bots }: Settings, ...names: string[]): Limit[] => [
  monthly('tokens', 'token', 'a month for the organisation', limits.tokensPerMonth),
  ...names.map((bot) =>
    monthly(`tokens:${bot}`, 'token', `a month for ${bot}`, (bots[bot] ?? DEFAULT_BOT).limits.tokensPerMonth),
  ),
];

export const add = ({ counters }: Core, limits: Limit[], amount: number): Promise<Budget[]> =>
  Promise.all(
    limits.map(async (limit) => ({
      ...limit,
      name: `${limit.unit}s ${limit.per}`,
      used: (await counters.add(limit.key, amount, limit.resetsAt)).count,
    })),
  );

/** The monthly budgets of the organisation and of each bot. */
export const budgetsOf = (core: Core, settings: Settings): Promise<Budget[]> =>
  add(
    core,
    [...tokenLimits(settings, ...new Set([MAIN_BOT, ...Object.keys(settings.bots)])), monthCallLimit(settings)],
    0,
  );

const describe = ({ allowed, unit, per }: Limit) => `the limit of ${counted(allowed, unit)} ${per}`;

function reached(limit: Limit): string {
  const sooner = limit.key.startsWith(conversationCallsKey('')) ? ', or with a new conversation' : '';
  return `That is past ${describe(limit)}. It resets at ${utcMinute(limit.resetsAt)}${sooner}.`;
}

/** Counts one against each limit. If that passes any of them it counts nothing, and says which. */
export async function take(core: Core, limits: Limit[]): Promise<string | undefined> {
  const passed = (await add(core, limits, 1)).find(({ used, allowed }) => used > allowed);
  if (passed) await add(core, limits, -1);
  return passed && reached(passed);
}

/** Refuses a message that is too long, or one too many. */
export async function admitMessage(core: Core, settings: Settings, { text, sender }: Message): Promise<void> {
  const longest = settings.limits.charactersPerMessage;
  if (text.length > longest && [...text].length > longest) {
    throw new UserError(
      `That is past the limit of ${counted(longest, 'character')} in a message. Shorten it, or attach a file.`,
    );
  }
  const refusal = await take(core, [messageLimit(settings, sender.id)]);
  if (refusal) throw new UserError(refusal);
}

/** Counts tokens that were used, and says so if a budget has none left. Whoever passes the warning mark tells the admins. */
export async function spendTokens(
  core: Core,
  settings: Settings,
  bot: string,
  tokens: number,
): Promise<string | undefined> {
  const budgets = await add(core, tokenLimits(settings, bot), tokens);
  for (const budget of budgets) {
    const mark = budget.allowed * WARN_AT;
    if (budget.used < mark || budget.used - tokens >= mark) continue;
    const warning = `${WARN_AT * 100}% of ${describe(budget)} is used. It resets at ${utcMinute(budget.resetsAt)}. \`/errand limit set\` raises it.`;
    for (const admin of settings.admins) await notify(core, admin, plainAnswer(sentenceToMarkdown(warning)));
  }
  const spent = budgets.find(({ used, allowed }) => used >= allowed);
  return spent && reached(spent);
}
