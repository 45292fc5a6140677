import type { PersonId } from '../channel/message.ts';
import { isGroup } from '../settings/contradictions.ts';
import type { SettingsDocument } from '../settings/schema.ts';

type Bot = NonNullable<SettingsDocument['bots']>[string];
type Rule = NonNullable<NonNullable<Bot['tools']>[string]['rules']>[number];

/** Takes a person's accounts out of all that grants them something, and returns a line for each change. */
export function takeRights(document: SettingsDocument, accounts: PersonId[]): string[] {
  const receipt: string[] = [];
  /** The names that cover them now, and will not afterwards. */
  const lostNames: string[] = [];

  if (takeOut(document.admins, accounts)) {
    lostNames.push('admins');
    receipt.push('No longer an admin');
    if (!document.admins?.length)
      receipt.push('No admin is left. Errand prints a code to claim that at its next start');
  }
  for (const [name, members] of Object.entries(document.groups ?? {})) {
    if (!takeOut(members, accounts)) continue;
    lostNames.push(`group:${name}`);
    receipt.push(`Taken out of the group \`${name}\``);
  }

  for (const [name, bot] of Object.entries(document.bots ?? {})) {
    if (takeOut(bot.who, accounts)) receipt.push(`No longer named as a user of the bot \`${name}\``);
    if (takeOut(bot.mcp?.approvers, accounts))
      receipt.push(`No longer an approver for assistants that ask \`${name}\``);
    for (const [id, { who, rules = [] }] of Object.entries(bot.tools ?? {})) {
      const tool = `\`${id}\` for \`${name}\``;
      if (takeOut(who, accounts)) receipt.push(`No longer named as a user of ${tool}`);
      for (const rule of [...rules]) {
        const changes = [leaveApprovers(rule, accounts), leaveRequesters(rule, rules, accounts, lostNames)];
        const index = rules.indexOf(rule);
        receipt.push(...changes.flatMap((change) => (change ? `Rule ${index + 1} of ${tool}: ${change}` : [])));
      }
    }
  }
  return receipt;
}

/** A list that ends up empty stays, since it admits nobody while a missing one admits everyone. */
function takeOut(list: string[] | undefined, accounts: PersonId[]): boolean {
  const kept = list?.filter((name) => !accounts.includes(name));
  if (!list || !kept || kept.length === list.length) return false;
  list.splice(0, list.length, ...kept);
  return true;
}

/** The quorum is never lowered, and nobody is promoted to fill the gap. */
function leaveApprovers(rule: Rule, accounts: PersonId[]): string | undefined {
  const wasBackup = takeOut(rule.backup?.approvers, accounts);
  const wasApprover = takeOut(rule.approvers, accounts);
  if (!wasApprover && !wasBackup) return undefined;
  if (rule.backup?.approvers.length === 0) delete rule.backup;
  const { approvers, backup, quorum = 1 } = rule;
  const left = [...new Set([approvers ?? [], backup?.approvers ?? []].flat())];
  if (!approvers || (approvers.length > 0 && (left.some(isGroup) || left.length >= quorum)))
    return 'no longer an approver';

  // Left as it is, the rule would be invalid or would let the requester confirm.
  for (const key of ['approvers', 'quorum', 'requesterCounts', 'backup', 'askIn'] as const) delete rule[key];
  rule.outcome = 'deny';
  return 'too few approvers are left, so it now denies the call';
}

const holdsBack = ({ outcome, approvers }: Rule) => outcome === 'deny' || approvers !== undefined;

/** They may still be in the chat, so a rule that holds them back must go on covering them, by name if need be. */
function leaveRequesters(rule: Rule, rules: Rule[], accounts: PersonId[], lostNames: string[]): string | undefined {
  if (!holdsBack(rule)) return takeOut(rule.from, accounts) ? 'no longer applies to them' : undefined;
  const { from, outcome, when, in: places } = rule;
  if (!from?.some((name) => accounts.includes(name) || lostNames.includes(name))) return undefined;
  const index = rules.indexOf(rule);
  if (outcome === 'deny' || !rules.slice(index + 1).some(holdsBack)) {
    rule.from = [...new Set([...from, ...accounts])];
    return 'it restricts them, so it still applies to them, by name';
  }

  // Before a rule that may be stricter, this one may be a privilege. Only a denial is sure to grant nothing.
  takeOut(from, accounts);
  rules.splice(index, 0, { when, in: places, from: accounts, outcome: 'deny' });
  return 'it may have favoured them, so a new rule before it denies them those calls';
}
