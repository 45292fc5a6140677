import { z } from 'zod';
import { accountsOf, identityOf, principalsOf } from '../access/people.ts';
import { personNamed } from '../admin/names.ts';
import { codes } from '../admin/wording.ts';
import type { Reply } from '../channel/content.ts';
import type { PersonId } from '../channel/message.ts';
import type { Action, Caller } from '../commands/action.ts';
import { command, requireAdmin } from '../commands/command.ts';
import { question, say } from '../commands/reply.ts';
import { audit } from '../store/audit.ts';
import { UserError } from '../support/errors.ts';
import { randomToken } from '../support/token.ts';
import { detachAccount } from './accounts.ts';
import { ERASED, eraseData } from './erase.ts';
import { link } from './link.ts';
import { removePerson, requireOtherAdmin } from './remove.ts';

const CONFIRM_WITHIN_MS = 10 * 60_000;

const STILL_A_MEMBER =
  'While they belong to an open space, they can use Errand like any member. If the config file names them, edit it too.';
const OUT_OF_REACH =
  'Not reached: the messages in the chats themselves; what other people wrote or quoted about them, and the answers ' +
  'to that; variables in shared conversations; documents in the knowledge; what model providers and tool servers ' +
  'received; and backups, exports and logs.';

const person = z.string().describe('An account, as platform:id');

const show = command({
  name: 'person show',
  summary: 'Show your accounts and groups',
  access: 'anyone',
  input: z.object({ person: person.describe("Someone else's, for an admin").optional() }),
  async run(input, caller) {
    const { core, settings } = caller;
    const shown = personNamed(input.person ?? 'me', caller);
    const accounts = accountsOf(settings, shown);
    if (!accounts.includes(caller.person.id)) requireAdmin(caller);
    const others = accounts.filter((account) => account !== shown);
    const groups = (await principalsOf(core, settings, shown)).filter((name) => !accounts.includes(name));
    const links = `Linked to ${codes(others)}. Sign-ins and permissions are kept under \`${accounts[0]}\`.`;
    const lines = [`Account: \`${shown}\``, others.length > 0 ? links : 'No other account is linked.'];
    return say([...lines, ...(groups.length > 0 ? [`Groups: ${codes(groups)}`] : [])].join('\n'));
  },
});

const unlink = command({
  name: 'person unlink',
  summary: "Part an account from its person's others",
  access: 'admin',
  input: z.object({ person }),
  suggest: { person: async ({ settings }) => [...new Set(Object.entries(settings.links).flat())] },
  async run(input, caller) {
    const { core, settings, person: admin } = caller;
    const account = personNamed(input.person, caller);
    let others: PersonId[] = [];
    await core.settings.change(admin.id, ({ links = {} }) => {
      others = detachAccount(links, account);
    });
    if (others.length === 0) throw new UserError(`\`${account}\` is not linked to another account.`);
    await audit(core.database, admin.id, 'unlinked an account', { account, from: others });
    const keeper = identityOf(settings, account);
    return say(
      `\`${account}\` is no longer linked to ${codes(others)}. Sign-ins and permissions stay with \`${keeper}\`.`,
    );
  },
});

/** The person's accounts. It refuses early, so that nobody confirms what the removal would refuse. */
function removableAccounts({ core, settings, person: admin }: Caller, person: PersonId): PersonId[] {
  if (person === core.operator) throw new UserError('That is whoever has this terminal, and cannot be removed.');
  const accounts = accountsOf(settings, person);
  if (admin.id !== core.operator) requireOtherAdmin(settings, accounts);
  return accounts;
}

const removeAs = ({ core, person: admin }: Caller, person: PersonId) =>
  removePerson(core, person, admin.id, { keepAnAdmin: admin.id !== core.operator });

const receiptOf = (heading: string, lines: string[], ...notes: string[]): Reply =>
  say([heading, lines.map((line) => `• ${line}`).join('\n'), ...notes].join('\n\n'));

const remove = command({
  name: 'person remove',
  summary: "End someone's rights, sign-ins and requests",
  access: 'admin',
  input: z.object({ person }),
  async run(input, caller) {
    const person = personNamed(input.person, caller);
    const accounts = removableAccounts(caller, person);
    const receipt = await removeAs(caller, person);
    return receiptOf(`Removed ${codes(accounts)}.`, receipt, STILL_A_MEMBER);
  },
});

async function erasePerson(caller: Caller, accounts: PersonId[]): Promise<Reply> {
  const { core, person: admin } = caller;
  const receipt = await removeAs(caller, accounts[0] as PersonId);
  receipt.push(...(await eraseData(core, accounts)));
  await audit(core.database, accounts.includes(admin.id) ? ERASED : admin.id, 'erased a person', { receipt });
  return receiptOf(`Erased ${codes(accounts)}.`, receipt, OUT_OF_REACH, STILL_A_MEMBER);
}

const erase = command({
  name: 'person erase',
  summary: 'Remove someone and erase their data',
  access: 'admin',
  input: z.object({ person, confirm: z.enum(['erase']).describe('Skips the question').optional() }),
  async run({ person, confirm }, caller) {
    const accounts = removableAccounts(caller, personNamed(person, caller));
    if (confirm) return erasePerson(caller, accounts);
    const token = randomToken();
    await caller.core.notes.set(`erase:${token}`, accounts, CONFIRM_WITHIN_MS);
    const section = {
      title: 'Erase this person?',
      text: 'This removes them, deletes their messages and takes them out of the audit. It cannot be undone.',
      fields: [{ label: 'Accounts', value: accounts.join(', ') }],
      note: 'In a shell, repeat the command with confirm=erase.',
      buttons: [{ label: 'Erase', style: 'danger', action: `erase-person:${token}` } as const],
    };
    return question(section);
  },
});

/** The note outlasts an attempt that breaks off, since by then only it knows which accounts were linked. */
export const confirmErasure: Action = async (caller, [token]) => {
  requireAdmin(caller);
  const accounts = await caller.core.notes.get<PersonId[]>(`erase:${token}`);
  if (!accounts?.[0] || removableAccounts(caller, accounts[0]).some((account) => !accounts.includes(account))) {
    throw new UserError('This button is out of date. Use `/errand person erase` again.');
  }
  const reply = await erasePerson(caller, accounts);
  await caller.core.notes.take(`erase:${token}`);
  return reply;
};

export const personCommands = [show, link, unlink, remove, erase];
