import { standingOf } from '../access/standing.ts';
import { botNamed } from '../agent/bots.ts';
import type { Action, ActionContext } from '../commands/action.ts';
import { parseJson } from '../commands/tool-arguments.ts';
import type { Request } from '../conversation/turn.ts';
import { audit } from '../store/audit.ts';
import { clean } from '../store/clean.ts';
import { UserError } from '../support/errors.ts';
import type { JsonObject } from '../support/json.ts';
import type { Call } from './call.ts';
import { callFor, decide, requireStanding } from './decide.ts';
import type { Move } from './moves.ts';
import { rule } from './policy.ts';

/** What every platform's form holds. */
const MAX_EDITABLE = 3000;

/** An approver changes the arguments. The rules are asked again, and earlier approvals and buttons count no more. */
export const editArguments: Action = async (context, [id, round]) => {
  if (!context.values) {
    const call = await callFor(context, id, 'approve');
    requireStanding(context, call, 'pending', round);
    const initial = JSON.stringify(call.arguments, null, 2);
    if (initial.length > MAX_EDITABLE)
      throw new UserError('These arguments are too long for a form. Decline with a reason instead.');
    const fields = [{ name: 'arguments', label: 'Arguments', hint: 'As JSON', type: 'paragraph', initial } as const];
    return { form: { action: `edit:${id}:${round}`, title: 'Edit the arguments', submitLabel: 'Ask again', fields } };
  }

  const input = clean(parseJson(String(context.values.arguments ?? '')));
  let before: JsonObject = {};
  const call = await decide(context, [id, round], { from: 'pending', to: 'approve' }, (found, name) => {
    before = found.arguments;
    return askAnew(context, found, input, name);
  });
  await audit(context.core.database, context.person.id, 'edited arguments', {
    call: call.id,
    tool: call.tool,
    before,
    after: call.arguments,
  });
  return {};
};

async function askAnew(
  { core, settings }: ActionContext,
  call: Call,
  input: JsonObject,
  editedBy: string,
): Promise<Move> {
  const bot = botNamed(settings, call.bot);
  const tool = (await core.toolbox.toolsOf(bot, settings)).tools.find(({ id }) => id === call.tool);
  if (tool?.fingerprint !== call.fingerprint)
    throw new UserError('The arguments of this call cannot be edited. Deny it and ask again.');
  const checked = tool.check(input);
  if ('problem' in checked) throw new UserError(`The arguments are not valid: ${checked.problem}`);

  const turn = await core.database.prisma.turn.findUniqueOrThrow({
    where: { id: call.turnId },
    select: { message: true, privacy: true },
  });
  const { sender: person, place } = turn.message as Request;
  const standing = await standingOf(core, settings, { person, place });
  if ('refusal' in standing) throw new UserError('The person who asked no longer has access.');
  const { args } = checked;
  const isPrivate = turn.privacy !== null && !call.approval.here;
  const ruling = rule({ tool, args, requester: person.id, standing, place, bot, settings, isPrivate });
  if (ruling.verdict === 'refuse') throw new UserError(`With those arguments the call would be refused. ${ruling.why}`);
  return {
    status: 'pending',
    arguments: args,
    approval: { ...ruling.approval, editedBy },
    votes: [],
    round: call.round + 1,
  };
}
