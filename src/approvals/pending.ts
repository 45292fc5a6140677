import { z } from 'zod';
import { accountsOf } from '../access/people.ts';
import { CARD_LIMITS } from '../channel/content.ts';
import { command } from '../commands/command.ts';
import { say } from '../commands/reply.ts';
import { cut } from '../support/text.ts';
import { utcMinute } from '../support/time.ts';
import { reveal } from './arguments.ts';
import { buttonFor, subjectOf } from './card.ts';
import { openCallsOf } from './find-calls.ts';
import { describeState } from './state.ts';

export const pending = command({
  name: 'pending',
  summary: 'List your open requests',
  access: 'anyone',
  input: z.object({}),
  async run(_input, { core, settings, person }) {
    const calls = await openCallsOf(core.database, accountsOf(settings, person.id));
    if (calls.length === 0) return say('You have no open requests.');
    const sections = calls.slice(-CARD_LIMITS.sections).map((call) => ({
      title: subjectOf(call),
      text: cut(reveal(JSON.stringify(call.arguments)), 150),
      note: cut(
        `Asked in ${call.channel} at ${utcMinute(call.createdAt)}. ${describeState(settings, call, call.approval.here)}`,
        300,
      ),
      buttons: call.status === 'pending' ? [buttonFor(call, 'Withdraw', 'withdraw')] : [],
    }));
    const more =
      calls.length > sections.length ? say(`You have ${calls.length} open requests. These are the latest.`) : {};
    return { ...more, card: { summary: 'Your open requests', sections } };
  },
});
