import { beforeAll } from 'vitest';
import { openTerminal } from '../fakes/terminal.ts';
import { useDeployment } from '../support/deployment.ts';
import { confirmingContract } from './approvals.ts';
import { answeringContract } from './conversation.ts';

// One person sits at a terminal, so the parts of the contract about other people do not apply.
const platform = { env: {}, people: { admin: 'terminal:admin' }, spaces: [], pointAt() {}, close() {} };
const errand = useDeployment({ startPlatform: () => platform, start: false });

beforeAll(() => {
  const terminal = openTerminal([], errand.options);
  errand.processes.push(terminal.errand);
  Object.assign(platform, terminal);
});

answeringContract(errand);
confirmingContract(errand);
