import type { Call } from '../approvals/call.ts';
import { moveCallAndWake } from '../approvals/moves.ts';
import type { Message, PersonId } from '../channel/message.ts';
import { stopTurns } from '../conversation/stop.ts';
import type { Core } from '../core.ts';
import { statement } from '../store/database.ts';

const OPEN_TURNS = statement<{ message: Message; unstarted: Call[] }>(
  'open-turns-of',
  `SELECT message, ARRAY(
     SELECT to_json(call) FROM "AgentToolExecution" call
     WHERE "turnId" = "Turn".id AND call.status = 'pending' AND attempts = 0
   ) AS unstarted FROM "Turn" WHERE status = 'open' AND NOT stopped AND requester = ANY($1)`,
);

/** Stops a person's turns and withdraws their requests. They must be no admin by now, whose Stop ends everyone's. */
export async function endOpenWork(core: Core, accounts: PersonId[]): Promise<string[]> {
  const turns = await core.database.run(OPEN_TURNS, accounts);
  const requests = turns.flatMap(({ unstarted }) => unstarted);
  for (const { message } of turns) await stopTurns(core, { person: message.sender, place: message.place });
  // A stopped turn starts nothing more, but its worker may be busy, and a card should not wait for that.
  for (const call of requests) {
    await moveCallAndWake(core, call, { status: 'withdrawn', result: 'Its requester was removed.' });
  }
  return [`Turns stopped: ${turns.length}`, `Open requests withdrawn: ${requests.length}`];
}
