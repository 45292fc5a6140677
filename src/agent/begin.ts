import { type Standing, standingOf } from '../access/standing.ts';
import { admitMessage, spendTokens } from '../limits/limits.ts';
import { UserError } from '../support/errors.ts';
import { handled } from '../support/promises.ts';
import { botAddressedIn, botFor, botNamed, isAvailable } from './bots.ts';
import { gatherContext } from './context.ts';
import { earlierTurns, followsPrivateAnswer } from './memory.ts';
import type { Run, Stretch } from './run.ts';

/** Checks access anew on every stretch, so that an approval does not outlast its requester's rights. */
export async function begin(stretch: Stretch): Promise<Run> {
  const { core, settings, turn } = stretch;
  const { sender: person, place, unattended, parent } = turn.message;
  const standing = await standingOf(core, settings, { person, place }, !unattended && turn.waits === 0);
  if ('refusal' in standing) throw new UserError(standing.refusal);

  const { name: botName, bot } = botFor(
    core,
    settings,
    standing,
    turn.bot ?? turn.message.bot ?? addressedBot(stretch, standing),
  );
  const limitReached = handled(spendTokens(core, settings, botName, 0));
  if (!turn.bot) {
    if (!parent && turn.failures === 0) await admitMessage(core, settings, turn.message);
    turn.startedAt = new Date().toISOString();
    if (!parent && followsPrivateAnswer(stretch)) turn.privacy = 'private';
  }
  turn.bot = botName;
  stretch.tools = await core.toolbox.toolsOf(bot, settings);
  const run = Object.assign(stretch, { botName, bot, standing, limitReached });
  if (!turn.context) await gatherContext(run);
  return run;
}

/** The bot that this message names, or else the one last named in the conversation, if this person may use it. */
function addressedBot(stretch: Stretch, standing: Standing): string | undefined {
  const { settings, turn } = stretch;
  const last = earlierTurns(stretch).findLast(
    ({ bot, message }) => bot && botAddressedIn(settings, message.text) === bot,
  )?.bot;
  return (
    botAddressedIn(settings, turn.message.text) ??
    (last && isAvailable(botNamed(settings, last), standing) ? last : undefined)
  );
}
