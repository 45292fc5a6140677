import { describe } from 'vitest';
import { useDeployment } from '../support/deployment.ts';
import { approvalContract, confirmingContract } from './approvals.ts';
import { answeringContract, conversationContract } from './conversation.ts';
import { deliveryContract } from './delivery.ts';

/** The one suite that a platform's adapter must pass, through the real process and the platform's real library. */
export function platformContract(options) {
  const errand = useDeployment(options);
  describe.concurrent('conversations', () => {
    answeringContract(errand);
    conversationContract(errand);
  });
  describe.concurrent('approvals', () => {
    confirmingContract(errand);
    approvalContract(errand);
  });
  describe.concurrent('delivery', () => deliveryContract(errand, options));
  return errand;
}
