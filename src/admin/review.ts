// A tool that changed on its server waits until an admin has seen the difference and accepted it.

import { z } from 'zod';
import { identityOf } from '../access/people.ts';
import { findCall } from '../approvals/find-calls.ts';
import { moveCallAndWake } from '../approvals/moves.ts';
import type { Card } from '../channel/content.ts';
import { platformOf } from '../channel/message.ts';
import { notify, type Outgoing, plainAnswer } from '../channel/outbox.ts';
import type { Action, Caller } from '../commands/action.ts';
import { command } from '../commands/command.ts';
import { say } from '../commands/reply.ts';
import type { Core } from '../core.ts';
import { codeBlock } from '../markdown/escape.ts';
import { sentenceToMarkdown } from '../markdown/sentence.ts';
import { audit } from '../store/audit.ts';
import { UserError } from '../support/errors.ts';
import { counted, cut } from '../support/text.ts';
import { splitToolId } from '../tools/ids.ts';
import type { ToolChange } from '../tools/tool.ts';
import { listedTools } from './catalogue.ts';
import { HOUR_MS, stepState } from './steps.ts';
import { codes } from './wording.ts';

/** A longer difference comes as a file. */
const MAX_INLINE_CHARS = 3000;
/** A server that changes hundreds of tools at once must not flood the admins. */
const NOTICES_PER_SERVER = { allowed: 10, windowMs: 10 * 60_000 };

const reviews = stepState<Pick<ToolChange, 'id' | 'fingerprint'>[]>('tool-review', 30 * 24 * HOUR_MS);

/** The differences, and a card whose button accepts exactly these. */
async function present(core: Core, changes: [ToolChange, ...ToolChange[]]): Promise<{ markdown: string; card: Card }> {
  const token = await reviews.save(
    core,
    changes.map(({ id, fingerprint }) => ({ id, fingerprint })),
  );
  const [{ id, state }] = changes;
  const title =
    changes.length > 1
      ? `${changes.length} tools changed`
      : `${cut(id, 100)} ${state === 'new' ? 'is new' : 'changed'}`;
  const text = 'Until an admin accepts this, every call asks first, and the model keeps any earlier description.';
  const buttons = [{ label: 'Accept', style: 'primary', action: `tool-accept:${token}` } as const];
  return {
    markdown: changes.map(({ id, difference }) => codeBlock(`${id}\n${difference}`, 'diff')).join('\n\n'),
    card: { summary: title, sections: [{ title, text, buttons }] },
  };
}

async function withdrawOpenCalls(core: Core, { id: tool, fingerprint }: ToolChange): Promise<void> {
  const where = { tool, status: 'pending', expiresAt: { not: null }, fingerprint: { not: fingerprint } } as const;
  for (const { id } of await core.database.prisma.agentToolExecution.findMany({ where, select: { id: true } })) {
    const call = await findCall(core.database, id);
    if (call?.status !== 'pending') continue;
    // A retry that does not start leaves the earlier attempt as doubtful as it was.
    const status = call.votes.some(({ attempt }) => attempt > 0) ? 'dismissed' : 'withdrawn';
    await moveCallAndWake(core, call, { status, result: 'The tool changed while this was waiting.' });
  }
}

async function noticeOf(core: Core, change: ToolChange): Promise<Outgoing[]> {
  const { server } = splitToolId(change.id);
  const { allowed, windowMs } = NOTICES_PER_SERVER;
  const { count } = await core.counters.add(`tool-notices:${server}`, 1, new Date(Date.now() + windowMs));
  if (count > allowed + 1) return [];
  if (count > allowed) {
    return [
      plainAnswer(
        sentenceToMarkdown(`More tools of ${server} changed. \`/errand tool accept ${server}/\` shows them all.`),
      ),
    ];
  }
  const { markdown, card } = await present(core, [change]);
  return [
    markdown.length > MAX_INLINE_CHARS ? { kind: 'document', markdown } : plainAnswer(markdown),
    { kind: 'card', card },
  ];
}

export async function announceChange(core: Core, change: ToolChange): Promise<void> {
  await withdrawOpenCalls(core, change);
  const notice = await noticeOf(core, change);
  if (notice.length === 0) return;
  const settings = await core.settings.current();
  const reachable = settings.admins.filter((admin) => core.adapters.has(platformOf(admin)));
  const onceEach = new Map(reachable.map((admin) => [identityOf(settings, admin), admin]));
  for (const admin of onceEach.values()) await notify(core, admin, ...notice);
}

const waitingIds = async (caller: Caller) =>
  (await listedTools(caller)).filter(({ state }) => state !== 'pinned').map(({ id }) => id);

export const accept = command({
  name: 'tool accept',
  summary: 'Review tools that changed',
  access: 'admin',
  input: z.object({ tool: z.string().describe('Part of a name').default('') }),
  suggest: { tool: waitingIds },
  async run({ tool }, caller) {
    const { core, settings } = caller;
    const waiting = await waitingIds(caller);
    const ids = waiting.includes(tool) ? [tool] : waiting.filter((id) => id.includes(tool.replace(/\*$/, '')));
    const changes = await Promise.all(ids.map((id) => core.toolbox.changeOf(id, settings)));
    const [first, ...others] = changes.filter((change) => change !== undefined);
    if (!first) return say(`No ${tool ? 'such ' : ''}tool is waiting to be accepted.`);
    const { markdown, card } = await present(core, [first, ...others]);
    if (markdown.length <= MAX_INLINE_CHARS) return { markdown, card };
    return { file: { name: 'changes.md', mediaType: 'text/markdown', data: Buffer.from(markdown) }, card };
  },
});

export const reviewActions: Record<string, Action> = {
  async 'tool-accept'({ core, settings, person }, [token]) {
    const seen = await reviews.read(core, token);
    const outdated: string[] = [];
    for (const { id, fingerprint } of seen) {
      if (await core.toolbox.accept(id, fingerprint, settings)) {
        await audit(core.database, person.id, 'tool accepted', { tool: id, fingerprint });
      } else outdated.push(id);
    }
    if (outdated.length === 0) return say(`Accepted ${counted(seen.length, 'tool')}.`);
    const again = `Not accepted, since it changed again: ${codes(outdated)}. See \`/errand tool accept\`.`;
    if (outdated.length === seen.length) throw new UserError(again);
    return say(`Accepted ${counted(seen.length - outdated.length, 'tool')}. ${again}`);
  },
};
