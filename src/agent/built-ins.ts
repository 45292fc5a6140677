import { z } from 'zod';
import type { Call } from '../approvals/call.ts';
import { moveCallAndWake } from '../approvals/moves.ts';
import type { JsonObject } from '../support/json.ts';
import { cut } from '../support/text.ts';
import type { Outcome, Tool } from '../tools/tool.ts';
import { searchTools } from './offer.ts';
import { EARLIER_RESULT_CHARACTERS } from './prompt.ts';
import type { Run } from './run.ts';
import { PAGE_CHARACTERS, pageOf } from './transcript.ts';

/** A tool that Errand runs itself, on the turn's own state. It asks nobody, and is safe to repeat. */
export type BuiltIn = { id: string; isUseful(run: Run): boolean; toolFor(run: Run): Tool };

type Definition<Input extends z.ZodObject> = {
  name: string;
  description: string;
  status: string;
  input: Input;
  /** Whether the model is told of it now. */
  isUseful(run: Run): boolean;
  call(input: z.output<Input>, run: Run): Promise<Outcome>;
};

function builtIn<Input extends z.ZodObject>({
  name,
  description,
  status,
  input,
  isUseful,
  call,
}: Definition<Input>): BuiltIn {
  const id = `errand/${name}`;
  const { $schema: _draft, ...inputSchema } = z.toJSONSchema(input, { io: 'input' });
  const offer = { name, description, inputSchema: inputSchema as JsonObject };
  const settings = { confirm: false, readOnly: true, community: true, status };
  const check: Tool['check'] = (args) => {
    const { error } = input.safeParse(args);
    return error ? { problem: z.prettifyError(error) } : { args };
  };
  return {
    id,
    isUseful,
    toolFor: (run) => ({
      id,
      offer,
      settings,
      check,
      fingerprint: id,
      unreviewed: false,
      call: (args) => call(input.parse(args), run),
    }),
  };
}

export const TAKEN_BACK = 'Its requester took it back.';

const callsOf = ({ lease }: Run): Call[] => lease.turns.flatMap((turn) => turn.calls);
const ownRequests = (run: Run) =>
  callsOf(run).filter((call) => call.status === 'pending' && call.requester === run.turn.message.sender.id);

const readResult = builtIn({
  name: 'read_result',
  description: 'Reads on in a tool result that was cut.',
  status: 'Reading on',
  input: z.object({ id: z.string(), offset: z.int().min(0) }),
  isUseful: (run) => callsOf(run).some(({ result }) => (result?.length ?? 0) > EARLIER_RESULT_CHARACTERS),
  async call({ id, offset }, run) {
    const call = callsOf(run).find((candidate) => candidate.id === id);
    if (!call?.result) return { status: 'failed', text: 'This conversation has no result with that id.' };
    // Room is left for the note that says where the next page starts.
    return { status: 'succeeded', text: pageOf(call, offset, PAGE_CHARACTERS - 200) };
  },
});

const withdrawRequest = builtIn({
  name: 'withdraw_request',
  description:
    'Withdraws a request that is waiting for approval. Use it when the person cancels or changes that request.',
  status: 'Withdrawing the earlier request',
  input: z.object({ id: z.string() }),
  isUseful: (run) => ownRequests(run).length > 0,
  async call({ id }, run) {
    const call = ownRequests(run).find((candidate) => candidate.id === id);
    if (!call) return { status: 'failed', text: 'This person has no such request waiting.' };
    const move = { status: 'withdrawn', result: TAKEN_BACK } as const;
    return (await moveCallAndWake(run.core, call, move))
      ? { status: 'succeeded', text: 'Withdrawn. It will not run.' }
      : { status: 'failed', text: 'Too late: it has just been decided, and may be running.' };
  },
});

export const findTools = builtIn({
  name: 'find_tools',
  description:
    'Searches the many tools that you have, and makes the best matches callable. Search before you say that you cannot ' +
    'do something. Describe one action in English, and search again for each other action.',
  status: 'Looking for the right tool',
  input: z.object({ query: z.string() }),
  isUseful: () => false,
  async call({ query }, run) {
    const lines = (await searchTools(run, query)).map(({ offer }) => `${offer.name}: ${cut(offer.description, 200)}`);
    return {
      status: 'succeeded',
      text: lines.length > 0 ? `You can now call:\n${lines.join('\n')}` : 'No tool matches.',
    };
  },
});

export const BUILT_INS = [readResult, withdrawRequest, findTools];
