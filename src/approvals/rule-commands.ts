import { z } from 'zod';
import { principalsOf } from '../access/people.ts';
import { circleOf, namesOfPlace, type Standing } from '../access/standing.ts';
import { channelNamed, itemsOf, personNamed, placeNamed, principalNamed } from '../admin/names.ts';
import { botNamed, MAIN_BOT } from '../agent/bots.ts';
import { type Place, platformOf } from '../channel/message.ts';
import type { Caller } from '../commands/action.ts';
import { command } from '../commands/command.ts';
import { say } from '../commands/reply.ts';
import { pickTool } from '../commands/run.ts';
import { parseArguments } from '../commands/tool-arguments.ts';
import type { SettingsDocument } from '../settings/schema.ts';
import { UserError } from '../support/errors.ts';
import { isObject } from '../support/json.ts';
import { didYouMean } from '../support/text.ts';
import { splitToolId } from '../tools/ids.ts';
import type { Tool } from '../tools/tool.ts';
import { describeConditions, parseConditions } from './conditions.ts';
import { rule as applyPolicy } from './policy.ts';
import { type WrittenRule, withRule } from './rule-order.ts';
import { describeApprovers } from './state.ts';

const text = (description: string) => z.string().describe(description).optional();
const number = (description: string) => z.coerce.number<string>().int().min(1).describe(description);
const tool = z.string().describe('The tool');
const bot = z.string().describe('By default, main').default(MAIN_BOT);

const toolsOf = async ({ core, settings }: Caller, name = MAIN_BOT) =>
  (await core.toolbox.toolsOf(botNamed(settings, name), settings)).tools;
const suggest = { tool: async (caller: Caller) => (await toolsOf(caller)).map(({ id }) => id) };

/** A tool's own rules, or else those of `server/*`. */
function rulesOf(document: SettingsDocument, bot: string, id: string): WrittenRule[] {
  const tools = document.bots?.[bot]?.tools;
  return tools?.[id]?.rules ?? tools?.[`${splitToolId(id).server}/*`]?.rules ?? [];
}

async function changeRules(caller: Caller, bot: string, { id }: Tool, change: (rules: WrittenRule[]) => WrittenRule[]) {
  await caller.core.settings.change(caller.person.id, (document) => {
    const tools = document.bots?.[bot]?.tools ?? {};
    tools[id] = { ...tools[id], rules: change(rulesOf(document, bot, id)) };
  });
  return say(describeRules(id, rulesOf(await caller.core.settings.document(), bot, id)));
}

function describeRule({
  when,
  from,
  in: places,
  outcome = 'ask',
  approvers,
  quorum = 1,
  ...more
}: WrittenRule): string {
  const scope = [
    describeConditions(when),
    from && `from ${from.join(', ')}`,
    places && `in ${places.join(', ')}`,
  ].filter(Boolean);
  const result = [
    outcome === 'ask' ? `ask ${approvers ? `${quorum} of ${describeApprovers(approvers)}` : 'the requester'}` : outcome,
    more.requesterCounts && 'the requester counts',
    more.askIn && `in ${more.askIn}`,
    more.backup && `after ${more.backup.after} also ${describeApprovers(more.backup.approvers)}`,
  ];
  return `\`${scope.join(' ') || 'any call'}\` → \`${result.filter(Boolean).join(', ')}\``;
}

const describeRules = (id: string, rules: WrittenRule[]) =>
  rules.length === 0
    ? `\`${id}\` has no rules, so its confirm setting decides.`
    : [
        `The rules of \`${id}\`. The first match decides:`,
        ...rules.map((one, index) => `${index + 1}: ${describeRule(one)}`),
      ].join('\n');

/** A condition on an argument that the tool lacks would catch every call, which is safe but never meant. */
function checkArgumentNames(paths: string[], { id, offer: { inputSchema } }: Tool): void {
  const known = Object.keys(isObject(inputSchema.properties) ? inputSchema.properties : {});
  const unknown = paths.find((path) => !known.includes(path) && !known.includes(path.split('.')[0] ?? ''));
  if (unknown && known.length > 0)
    throw new UserError(`\`${id}\` has no argument "${unknown}".${didYouMean(unknown, known)}`);
}

const add = command({
  name: 'rule add',
  summary: 'Say who approves which calls',
  access: 'admin',
  input: z.object({
    tool,
    when: text('Like amount>100'),
    approvers: text('People or groups'),
    quorum: number('How many must approve').optional(),
    outcome: z.enum(['ask', 'allow', 'deny']).describe('By default, ask').optional(),
    from: text('Only for these requesters'),
    in: text('Only in these places'),
    askIn: text('The channel that gets the card'),
    requesterCounts: z.stringbool().describe('yes lets approvers approve their own').optional(),
    backup: text('Who else may approve, later'),
    backupAfter: z.string().describe('When, by default 1h').default('1h'),
    bot,
  }),
  suggest,
  async run({ tool: name, bot, when, approvers, from, in: places, askIn, backup, backupAfter, ...plain }, caller) {
    const tool = pickTool(await toolsOf(caller, bot), name);
    const principals = (typed: string) => itemsOf(typed).map((item) => principalNamed(item, caller));
    const added: WrittenRule = {
      ...(when && { when: parseConditions(when) }),
      ...(from && { from: principals(from) }),
      ...(places && { in: itemsOf(places).map((item) => placeNamed(item, caller)) }),
      ...(approvers && { approvers: principals(approvers) }),
      ...plain,
      ...(askIn && { askIn: channelNamed(askIn, caller) }),
      ...(backup && { backup: { after: backupAfter, approvers: principals(backup) } }),
    };
    checkArgumentNames(Object.keys(added.when ?? {}), tool);
    return changeRules(caller, bot, tool, (rules) => withRule(rules, added));
  },
});

const remove = command({
  name: 'rule remove',
  summary: 'Remove a rule',
  access: 'admin',
  input: z.object({ tool, number: number('Its number in the list'), bot }),
  suggest,
  run: async ({ tool: name, number, bot }, caller) =>
    changeRules(caller, bot, pickTool(await toolsOf(caller, bot), name), (rules) => {
      if (number > rules.length) throw new UserError(`There is no rule ${number}. See \`/errand rule list\`.`);
      return rules.toSpliced(number - 1, 1);
    }),
});

const list = command({
  name: 'rule list',
  summary: "List a bot's rules",
  access: 'admin',
  input: z.object({ bot }),
  async run({ bot }, { core, settings }) {
    botNamed(settings, bot);
    const tools = Object.entries((await core.settings.document()).bots?.[bot]?.tools ?? {});
    const lists = tools.flatMap(([id, { rules }]) => (rules?.length ? describeRules(id, rules) : []));
    return say(lists.join('\n\n') || 'There are no rules. Add one with `/errand rule add`.');
  },
});

/** Here, or the channel that was named. A group is its own space, and a Discord channel does not say which it is in. */
async function placeOf(caller: Caller, typedChannel?: string, typedSpace?: string): Promise<Place> {
  if (!typedChannel) return caller.place;
  const { core, settings, place: here } = caller;
  const channel = channelNamed(typedChannel, caller);
  const platform = platformOf(channel);
  const adapter = core.adapters.get(platform);
  const candidates = [typedSpace && channelNamed(typedSpace, caller), channel, adapter?.homeSpace, here.space];
  const space = candidates.find((one) => one && platformOf(one) === platform && circleOf(core, settings, one));
  if (!space) throw new UserError('Say which open space that channel is in, like `space=discord:900100`.');
  return { ...here, channel, space, replyTo: (await adapter?.channelAddress?.(channel)) ?? here.replyTo };
}

const test = command({
  name: 'rule test',
  summary: 'Say which rule decides a call, and why',
  access: 'admin',
  input: z.object({
    tool,
    arguments: z.string().describe('name=value pairs, or JSON').default(''),
    as: text('The requester'),
    in: text('The channel'),
    space: text('Its server, if it is another'),
    bot,
  }),
  rest: 'arguments',
  suggest,
  async run({ tool: name, arguments: typed, as, in: channel, space, bot }, caller) {
    const { core, settings } = caller;
    const tool = pickTool(await toolsOf(caller, bot), name);
    const requester = as ? personNamed(as, caller) : caller.person.id;
    const place = await placeOf(caller, channel, space);
    const principals = await principalsOf(core, settings, requester);
    const circle = (place.space && circleOf(core, settings, place.space)) || 'team';
    const standing: Standing = {
      circle,
      principals,
      admin: principals.includes('admins'),
      places: namesOfPlace(place),
      amongOutsiders: Boolean(
        place.space && (await core.adapters.get(platformOf(place.channel))?.hasOutsiders?.(place)),
      ),
    };

    const ruling = applyPolicy({
      tool,
      args: parseArguments(typed, tool),
      requester,
      standing,
      place,
      settings,
      bot: botNamed(settings, bot),
    });
    if (ruling.verdict !== 'ask')
      return say(`${ruling.verdict === 'run' ? 'It runs unasked' : 'It is refused'}. ${ruling.why}`);
    const { approvers, quorum } = ruling.approval;
    const who =
      approvers.join() === requester
        ? 'The requester confirms'
        : `It needs ${quorum} of \`${describeApprovers(approvers)}\``;
    return say(`${who}. ${ruling.why}`);
  },
});

export const ruleCommands = [add, list, remove, test];
