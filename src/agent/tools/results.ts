import { z } from 'zod';
import { findCall } from '../../approvals/find-calls.ts';
import { EARLIER_RESULT_CHARACTERS } from '../../conversation/turn.ts';
import { builtIn } from '../built-in.ts';
import { visibleCalls } from '../memory.ts';
import { PAGE_CHARACTERS, pageOf } from '../transcript.ts';

/** Left free on a page for the note that says where the next one starts. */
const NOTE_CHARACTERS = 200;

export const readResult = builtIn({
  name: 'read_result',
  description: 'Reads on in a tool result that was cut.',
  status: 'Reading on',
  input: z.object({ id: z.string(), offset: z.int().min(0) }),
  isUseful: (run) => visibleCalls(run).some(({ result }) => (result?.length ?? 0) > EARLIER_RESULT_CHARACTERS),
  async call({ id, offset }, run) {
    const call = visibleCalls(run).some((visible) => visible.id === id)
      ? await findCall(run.core.database, id)
      : undefined;
    if (!call?.result) return { status: 'failed', text: 'This conversation has no result with that id.' };
    return { status: 'succeeded', text: pageOf(call, offset, PAGE_CHARACTERS - NOTE_CHARACTERS) };
  },
});
