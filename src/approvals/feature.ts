import type { Feature } from '../feature.ts';
import { decisionActions } from './decide.ts';
import { editArguments } from './edit.ts';
import { endPermissionsOf, grantActions, permissionCommands } from './grant.ts';
import { pending } from './pending.ts';
import { ruleCommands } from './rule-commands.ts';
import { share } from './share.ts';

export const approvalsFeature: Feature = {
  commands: [pending, ...permissionCommands, ...ruleCommands],
  actions: { ...decisionActions, ...grantActions, edit: editArguments, share },
  removePerson: endPermissionsOf,
};
